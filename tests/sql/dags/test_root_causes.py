from tests.databases import rows_of


def node(name, kind, status):
    return {
        "dag_path": "/x",
        "node": name,
        "kind": kind,
        "status": status,
        "is_abort_trigger": False,
        "dag_status": "failed",
    }


def test_a_final_node_is_a_cause_only_if_nothing_else_is_and_a_service_node_never():
    nodes = [
        node("A", "job", "failed"),
        node("B", "job", "waiting"),
        node("F", "final", "failed"),
        node("S", "service", "failed"),
    ]
    assert rows_of("root_causes", "node", node_states=nodes) == ["A"]
    assert rows_of("root_causes", "node", node_states=nodes[1:]) == ["F"]
