import csv
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from support import DIGITS, ROOT, Case

import tilery

sys.path.append(str(ROOT / "python/backend"))
import tilery_bundle  # noqa: E402


class Wheel(Case):
    def test_added_files_are_recorded(self):
        folder = self.folder()
        with zipfile.ZipFile(folder / "plain.whl", "w") as plain:
            plain.writestr("a.dist-info/RECORD", "a.py,,\na.dist-info/RECORD,,\n")
            plain.writestr("a.py", "pass")
        (folder / "linker").write_bytes(b"abc")
        tilery_bundle.add_files(folder / "plain.whl", folder / "full.whl", {"a/bin/lld": folder / "linker"})
        with zipfile.ZipFile(folder / "full.whl") as full:
            rows = list(csv.reader(full.read("a.dist-info/RECORD").decode().splitlines()))
            self.assertEqual(sorted(row[0] for row in rows), sorted(full.namelist()))
            self.assertIn(["a/bin/lld", "sha256=ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0", "3"], rows)
            self.assertEqual((full.read("a.py"), full.read("a/bin/lld")), (b"pass", b"abc"))
            self.assertTrue(full.getinfo("a/bin/lld").external_attr >> 16 & 0o100)

    def test_the_command_compiles_with_the_bundle_alone(self):
        folder = self.folder()
        shutil.copytree(Path(tilery.__file__).parent, folder / "tilery", symlinks=True)
        for name, path in tilery_bundle.toolchain_files().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, folder / name)

        def command(*words):
            bare = {"HOME": str(folder), "PATH": str(folder)}
            return subprocess.run([sys.executable, "-m", "tilery", *words], cwd=folder, env=bare, capture_output=True)

        self.assertEqual(command("doctor").stdout.decode().count(str(folder / "tilery/_llvm")), 2)
        compiled = command("compile", DIGITS, "-o", "-")
        self.assertEqual(compiled.returncode, 0, compiled.stderr)
        self.assertEqual(tilery.load(compiled.stdout).inputs[0].name, "image")
        self.assertEqual([command(*words).returncode for words in (["run", "missing.vmfb"], ["--none"])], [1, 2])
