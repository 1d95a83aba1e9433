import contextlib
import io
import re
import shutil

from support import DIGITS, ROOT, Case


class Manual(Case):
    def test_the_programs_of_the_page_run(self):
        page = (ROOT / "docs/python.md").read_text()
        programs = re.findall(r"<!-- file: \w+\.py -->\n```python\n(.*?)```", page, re.DOTALL)
        self.assertEqual(len(programs), 2)
        with contextlib.chdir(self.folder()), contextlib.redirect_stdout(io.StringIO()):
            shutil.copy(DIGITS, "model.onnx")
            shutil.copy(DIGITS.with_name("seven.npy"), "x.npy")
            for program in programs:
                exec(program, {})
