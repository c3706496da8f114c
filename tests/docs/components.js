import { readFileSync } from "node:fs";

/** An esbuild plugin that gives .vue and .svelte files to their own compilers. A warning is an error. */
export const components = {
  name: "components",
  setup(build) {
    build.onLoad({ filter: /\.vue$/ }, async ({ path }) => {
      const { compileScript, parse } = await import("vue/compiler-sfc");
      const { descriptor, errors } = parse(readFileSync(path, "utf8"), { filename: path });
      if (errors.length > 0) throw errors[0];
      return {
        contents: compileScript(descriptor, { id: path, inlineTemplate: true }).content,
        loader: "ts",
      };
    });
    build.onLoad({ filter: /\.svelte$/ }, async ({ path }) => {
      const { compile } = await import("svelte/compiler");
      const { js, warnings } = compile(readFileSync(path, "utf8"), { filename: path, css: "injected" });
      return { contents: js.code, errors: warnings.map(({ message }) => ({ text: message })) };
    });
  },
};
