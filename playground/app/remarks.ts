// The spec's diagnostics as a list under the editor, where a keyboard, a finger or a screen reader can get at them.

import { button, make, prose } from "../viewer/dom";
import type { Editor } from "./editor";
import type { Remark } from "./protocol";

const SEVERITIES = { error: "Error", warning: "Warning", info: "Advice" };

export function remarkItems(remarks: Remark[], editor: Editor): HTMLElement[] {
  const { text } = editor;
  return remarks.map((remark) => {
    const { severity, from, message, repair } = remark;
    const place = button(`${SEVERITIES[severity]}, line ${editor.lineAt(from)}`, () => editor.goTo(from));
    const fix = repair ? [button(repair.title.replaceAll("`", ""), () => editor.repair(remark, text))] : [];
    return make(
      "li",
      { class: severity },
      make("div", { class: "tabs" }, place, ...fix),
      make("p", {}, ...prose(message)),
    );
  });
}
