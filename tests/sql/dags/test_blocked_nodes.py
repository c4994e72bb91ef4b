from tests.databases import rows_of


def test_a_failure_blocks_the_waiting_nodes_below_it_but_not_through_a_weak_link():
    links = [(["A"], ["B", "done"], False), (["B"], ["C"], False), (["A"], ["weak"], True), (["done"], ["D"], False)]
    found = rows_of(
        "blocked_nodes",
        "node",
        root_causes=[{"dag_path": "/x", "node": "A", "place": 0, "causes": 1}],
        dag_links=[
            {"dag_path": "/x", "link": number, "parents": parents, "children": children, "is_weak": is_weak}
            for number, (parents, children, is_weak) in enumerate(links)
        ],
        node_states=[
            {"dag_path": "/x", "node": node, "status": "done" if node == "done" else "waiting"}
            for node in ("B", "C", "D", "weak", "done")
        ],
    )
    assert found == ["B", "C"]
