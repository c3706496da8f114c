/** Adds an element with that id to the page, and returns a function that appends a line to it. */
export function output(id) {
  const element = document.body.appendChild(Object.assign(document.createElement("pre"), { id }));
  return (line) => element.append(`${line}\n`);
}
