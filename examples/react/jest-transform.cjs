// Compiles the app's own TypeScript for Jest. ts-jest, @swc/jest or Babel would do as well.
const { transformSync } = require("esbuild");

exports.process = (source, sourcefile) =>
  transformSync(source, { loader: "tsx", jsx: "automatic", format: "cjs", sourcemap: true, sourcefile });
