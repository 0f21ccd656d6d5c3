import ast

from hmmvc_core.installation import PACKAGE, WORKFLOW
from hmmvc_core.pipeline import fingerprints


def test_every_import_that_python_sees_counts_toward_a_stages_code():
    for source in [*PACKAGE.rglob("*.py"), *WORKFLOW.glob("scripts/*.py")]:
        expected = set()
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                expected |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{source} has a relative import"
                expected |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        assert expected <= set(fingerprints._imports(source)), source
