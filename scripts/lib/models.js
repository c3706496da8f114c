// @ts-check
// `kubetide/kinds` takes its types from another package. Users need not install it: the declarations that are
// used are copied to dist/models/.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, posix, relative, sep } from "node:path";
import { root } from "./process.js";

const PACKAGES = /^@?kubernetes-models\//;

export class Models {
  /** The files that were copied, from the checkout's root. @type {Set<string>} */
  copied = new Set();

  /**
   * Copies the models that a declaration file imports, and returns its text with imports of the copies.
   * @param {string} text
   * @param {string} destination where that text will be written
   * @param {string} [module] the name of the file, if it is itself a model
   */
  adopt(text, destination, module) {
    return text.replace(/(?<= from ")[^"]+(?=";)/g, (specifier) => {
      const name = module && specifier.startsWith(".") ? posix.join(module, "..", specifier) : specifier;
      if (!PACKAGES.test(name)) return specifier;
      const copy = this.#copy(name.replace(/\.js$/, ""));
      return `./${relative(dirname(destination), copy).replaceAll(sep, "/")}.js`;
    });
  }

  /** @param {string} module */
  #copy(module) {
    const [source, copy] = [`node_modules/${module}.d.ts`, join(root, "dist/models", module)];
    if (!this.copied.has(source)) {
      this.copied.add(source);
      mkdirSync(dirname(copy), { recursive: true });
      writeFileSync(
        `${copy}.d.ts`,
        this.adopt(withoutClasses(readFileSync(join(root, source), "utf8")), copy, module),
      );
    }
    return copy;
  }
}

/**
 * Each model is an interface and a class. The classes validate at run time, and their types need other packages.
 * @param {string} text
 */
function withoutClasses(text) {
  return text
    .replace(/^(\/\*\*\n( \*.*\n)+)?export declare class .*\n( .*\n)*\}\n/gm, "")
    .replace(/^import .* from "@kubernetes-models\/base";\n/m, "")
    .replaceAll(" extends TypeMeta", "")
    .replace(/, \w+ as IoK8s\w+/g, "");
}
