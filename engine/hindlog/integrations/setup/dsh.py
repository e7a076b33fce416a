"""DeepSeek Harness gets a copy of the plugin, one row in a patch file, and the skills."""

import re
from contextlib import suppress
from pathlib import Path

from hindlog.errors import InputError
from hindlog.integrations.dsh import patches, predecessors, roleplay
from hindlog.integrations.setup.plans import (
    Options,
    OwnFile,
    SharedFile,
    Wiring,
    hindlog_command,
    skill_files,
)
from hindlog.paths import agent_home

_PLUGIN = Path(__file__).parents[1] / "dsh" / "plugin.mjs"
_ID = "hindlog"
_PATCH = "cordis.patch.yml"


def wiring(home: Path, options: Options) -> Wiring:
    """The plugin is a copy, so that DSH still starts once Hindlog is uninstalled."""
    dsh, folder, source = agent_home("dsh"), _folder(options), _PLUGIN.read_text("utf-8")
    config = {"command": hindlog_command(), "home": str(home), "dshHome": str(dsh)}
    if options.preset:
        return roleplay.bundle_files(folder, OwnFile(folder / "hindlog.mjs", source), config)

    def install(text: str) -> str:
        _refuse_second_copy([dsh / _PATCH] if options.profile else sorted(dsh.glob(f"profiles/*/{_PATCH}")))
        return patches.with_plugin(text, {"id": _ID, "name": "./plugins/hindlog.mjs", "config": config})

    return [
        OwnFile(folder / "plugins" / "hindlog.mjs", source),
        SharedFile(folder / _PATCH, install, lambda text: patches.without_plugin(text, _ID)),
        *skill_files(dsh / "skills"),
    ]


def advice(options: Options) -> list[str]:
    folder = _folder(options)
    if options.preset:
        return [
            f'To use the preset, start DSH with: dsh web --patch "{folder / _PATCH}"',
            f"To keep it, have DSH's plugin manager install the bundle {folder}.",
            f"Its compaction instruction is yours to edit: {folder / roleplay.INSTRUCTION_FILE}",
        ]
    notes = [
        "Restart DSH to load the plugin.",
        "Compactions will use Hindlog's instruction. "
        'To keep DSH\'s own: hindlog config set recall.compaction_instruction ""',
    ]
    if options.profile and not (folder / "package.json").exists():
        notes.append(f"DSH has not run the profile {options.profile} yet. Check its spelling.")
    return notes + [
        f"{name} clashes with Hindlog: {predecessors.CLASHES[name]}. Disable or remove it ({plugin.path})."
        for name, plugin in predecessors.installed(options.profile).items()
        if plugin.enabled
    ]


def _folder(options: Options) -> Path:
    dsh = agent_home("dsh")
    if options.preset:
        if options.profile is not None:
            raise InputError("A preset belongs to no profile. Give --preset or --profile, not both.")
        return dsh / "bundles" / roleplay.PRESET_ID
    if options.profile is None:
        return dsh
    if not re.fullmatch(r"\w[\w.-]{0,63}", options.profile) or options.profile == "node_modules":
        raise InputError("A profile's name is that of a folder in DSH's `profiles`, such as `web`.")
    return dsh / "profiles" / options.profile


def _refuse_second_copy(other_patches: list[Path]) -> None:
    """DSH applies a profile's patch and its home's together."""
    for path in other_patches:
        with suppress(OSError, ValueError):
            entries = patches.plugins(path.read_text("utf-8-sig"))
            if any(entry.get("id") == _ID and "name" in entry for entry in entries):
                flag = "" if path.parent == agent_home("dsh") else f" --profile {path.parent.name}"
                raise InputError(
                    f"{path} loads Hindlog already. First run `hindlog setup dsh{flag} --remove`."
                )
