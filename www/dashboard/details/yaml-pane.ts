import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import type { KubeObject } from "../../lib/index.js";
import { Pane } from "../pane.js";
import { decode, masked } from "../secrets.js";
import { parseExactly, toYaml } from "../yaml.js";
import { type YamlLine, yamlLines, yamlView } from "./yaml-lines.js";

interface Printed {
  readonly object: KubeObject;
  readonly revealed: boolean;
  readonly text: string;
  readonly rounded: boolean;
  readonly lines: YamlLine[] | undefined;
}

function print(object: KubeObject, revealed: boolean, before: Printed | undefined): Printed {
  const yaml = toYaml(revealed ? object : masked(object));
  return { object, revealed, ...yaml, lines: yamlLines(yaml.text, before?.lines) };
}

function decodedValues(secret: KubeObject): TemplateResult {
  const values = Object.entries<string>(secret.data ?? {}).map(
    ([key, value]) =>
      html`<dt>${key}</dt><dd>${decode(value) ?? html`<span class="absent">binary</span>`}</dd>`,
  );
  return html`<dl class="decoded">${values}</dl>`;
}

/** One object as YAML, in which the lines that change flash. */
export class YamlPane extends Pane {
  static override properties = { ...Pane.properties, resource: {}, object: {}, revealed: {} };
  declare resource: string;
  declare object: KubeObject;
  /** Whether a Secret's values are shown. */
  declare revealed: boolean;

  #printed: Printed | undefined;

  /** The YAML as it is shown. */
  get text(): string {
    return this.#printed?.text ?? "";
  }

  /** A watch gives numbers as doubles, so an integer past 2^53 has to be read from the server's own text. */
  async #printExactly(printed: Printed, before: Printed | undefined): Promise<void> {
    const { object, revealed } = printed;
    const reply = await this.shell.connection.get(this.resource, object.metadata);
    if (this.#printed !== printed || reply?.status !== 200) return;
    const exact = parseExactly(reply.body) as KubeObject;
    if (exact.metadata.resourceVersion !== object.metadata.resourceVersion) return;
    delete exact.metadata.managedFields;
    this.#printed = { ...print(exact, revealed, before), object };
    this.requestUpdate();
  }

  protected override render(): TemplateResult {
    const before = this.#printed;
    if (before?.object !== this.object || before.revealed !== this.revealed) {
      this.#printed = print(this.object, this.revealed, before);
      // If the reply is not JSON, the YAML keeps its comment on the rounding.
      if (this.#printed.rounded) this.#printExactly(this.#printed, before).catch(() => {});
    }
    const { text, lines } = this.#printed ?? {};
    return html`
      ${this.revealed ? decodedValues(this.object) : nothing}
      <pre class="yaml">${guard([text], () => (lines ? yamlView(lines) : text))}</pre>
    `;
  }
}

customElements.define("kt-yaml", YamlPane);
