-- What an earlier night saw stays, when a later attempt has since overwritten the file.
delete from internal.dag_evidence
using staged_evidence
where
    dag_evidence.dag_path = staged_evidence.dag_path and dag_evidence.node = staged_evidence.node
    and dag_evidence.role = staged_evidence.role
    and dag_evidence.execution_key is not distinct from staged_evidence.execution_key
    and dag_evidence.attempt is not distinct from staged_evidence.attempt
