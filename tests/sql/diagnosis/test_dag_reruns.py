import pytest

from tests.databases import rows_of


@pytest.mark.parametrize(
    ("has_rescue", "wrote_rescue", "flag"), [(False, False, "-update_submit "), (True, False, ""), (False, True, "")]
)
def test_only_a_dag_without_a_rescue_file_is_told_to_write_over_its_files(has_rescue, wrote_rescue, flag):
    execution = {
        "dag_path": "/my run/x.dag", "execution_key": "e", "status": "failed", "home": "/my run", "submit_arguments": ["x.dag"],
        "has_rescue": has_rescue, "wrote_rescue": wrote_rescue,
    }  # fmt: skip
    found = rows_of(
        "dag_reruns", "rerun_command", dagman_executions=[execution], dag_structures=[{"dag_path": "/my run/x.dag"}]
    )
    assert found == [f"cd '/my run' && condor_submit_dag {flag}x.dag"]
