import { Client } from "./client.js";
import { listenForDriving } from "./driving.js";
import { Editor } from "./editor.js";
import { download, listenForFiles, programmeOf } from "./files.js";
import { bar, button, element, report, select } from "./page.js";
import { Player } from "./player.js";
import { Proof } from "./proof.js";
import type { Failure } from "./worker.js";

async function start(): Promise<void> {
  const [engine, editor, proof, menu] = [new Client(bar("busy")), new Editor(), new Proof(), select("scenario")];
  const kit = await engine.call("kit");
  const player = new Player(engine, kit);
  const ownFiles = Object.assign(new Option("Your files", ""), { hidden: true });
  menu.append(...kit.builtIn.map((name) => new Option(name)), ownFiles);
  let playingName = "";

  async function runEditor(): Promise<void> {
    const { files } = editor;
    element("editor").hidden = false;
    try {
      await player.play({ kind: "scenario", files });
      editor.clearMistake();
      proof.setScenario(files);
      playingName = files[0].name;
      element("stage").scrollIntoView({ block: "nearest" });
    } catch (failure) {
      editor.showMistake(failure as Failure);
    }
  }

  async function openBuiltIn(name: string): Promise<void> {
    menu.value = name;
    menu.blur();
    editor.open(`${name}.toml`, await engine.call("builtInText", name), []);
    await runEditor();
  }

  async function openFiles(chosen: File[]): Promise<void> {
    const programme = await programmeOf(chosen);
    if (programme.kind === "scenario") {
      const [{ name, bytes }, ...others] = programme.files;
      editor.open(name, new TextDecoder().decode(bytes), others);
      await runEditor();
    } else {
      await player.play(programme);
      proof.setScenario(undefined);
      element("editor").hidden = true;
    }
    ownFiles.selected = true;
  }

  async function save(): Promise<void> {
    download(playingName.replace(/\.toml$/i, ".rec"), await engine.call("recording"));
  }

  menu.addEventListener("change", () => openBuiltIn(menu.value).catch(report));
  button("apply").addEventListener("click", runEditor);
  button("save").addEventListener("click", () => save().catch(report));
  element("text").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void runEditor();
  });
  listenForFiles((chosen) => void openFiles(chosen).catch(report));
  listenForDriving(engine);
  await openBuiltIn("lap");
}

start().catch(report);
