"""Write the lake's files anew without what is due. Nothing here commits them."""

import time
from functools import partial

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..config import Settings
from ..lake import parts, retired, upkeep
from ..lake.manifest import Manifest, Part, Stream
from ..lake.store import Contents, Lake
from ..parsers.ads import facts, kinds
from ..parsers.ads.columns import Ads
from ..parsers.ads.fields import FIELDS
from ..parsers.facts import choices_of
from ..parsers.forgotten import records, reduced
from ..parsers.forgotten.orders import Orders
from ..parsers.text import mask_of, patch
from ..sources import clocks
from ..warehouse.connection import Connection
from ..warehouse.schema import sql_files
from . import entries
from .screen import screened, with_column

_ATTEMPTS_AT_ONCE = 50_000
_NO_YEAR = 1904  # in event_copies.wall_time
# What a slot's ad says of the job that it runs.
_OF_SLOTS_JOB = r"(?im)^(?:\w*(?:Remote|Preempting)(?:Owner|User)|\w*AccountingGroup|(?:Global)?JobId) = .*\n"


def _line(name: str, kind: str, values: pa.Array) -> pa.StringArray:
    if kind == "time":
        values = values.cast(pa.timestamp("s", "UTC"), safe=False).cast(pa.int64())
    elif kind == "text":
        values = reduced.quoted(values.cast(pa.string()))
    return pc.binary_join_element_wise(f"{name} = ", values.cast(pa.string()), "\n", "")


class Rewriter:
    """`db` holds the tables that `due.find` has left."""

    def __init__(self, db: Connection, lake: Lake, contents: Contents, orders: Orders, settings: Settings) -> None:
        self._db, self._lake, self._contents, self._orders = db, lake, contents, orders
        self._settings, self._choices = settings, choices_of(settings)
        self._state = entries.copy_of(retired.whole(lake.root, contents.state))
        self._dags = self._dag_streams()
        self._outputs = self._column(
            "select job from internal.job_outputs where job in"
            " (select global_job_id from due_jobs union all select concat(stream, ':', position) from due_events)"
        )
        self._months: dict[int, int] = {}  # for each stream, that of the last mark

    def _column(self, query: str) -> pa.Array:
        return self._db.sql(query).to_arrow_table()[0].combine_chunks()

    def _dag_streams(self) -> list[Stream]:
        paths = set(self._column("select dag_path from due_dags").to_pylist())
        readings = (stream for stream in self._state.streams if stream.form == "dagman")
        return [own for own in readings if own.current_path in paths or (own.path in paths and not own.head)]

    def _ask(self, query: str, batch: pa.Table) -> pa.Table:
        self._db.register("batch", batch.append_column("place", pa.array(np.arange(batch.num_rows))))
        found = self._db.sql(query).to_arrow_table()
        self._db.unregister("batch")
        return found

    def _ads(self, rows: pa.Table) -> pa.Table:
        ads = Ads(rows["text"].combine_chunks())
        kind = facts.sort(ads, np.zeros(ads.count, bool))
        batch = {
            "global_job_id": ads.text("globaljobid"),
            "cluster_id": ads.integer("clusterid"),
            "proc_id": ads.integer("procid"),
            "owner": ads.text("owner"),
            "submitted_at": ads.time("qdate"),
            "written_at": pc.coalesce(ads.time("epochwritedate"), kinds.banner_time(ads), ads.time("completiondate")),
            "is_finished": kind == "jobs",
        }
        found = self._ask(
            sql_files.query("ads_of_due_jobs"), pa.table(batch | {n: rows[n] for n in ("stream", "position")})
        )
        is_due, is_spare = np.zeros((2, ads.count), bool)
        is_due[found["place"].to_numpy()] = True
        is_spare[found.filter(found["is_spare"])["place"].to_numpy()] = True
        texts = records.of_parsed_ads(ads, self._orders, self._choices, is_due)
        if (judged := found.drop_null()).num_rows:
            places, verdicts = judged["place"].to_numpy(), judged["is_unmatchable"].combine_chunks()
            lines = _line("WasUnmatchable", "boolean", verdicts)
            texts = patch(texts, places, pc.binary_join_element_wise(texts.take(places), lines, ""))
        if len(slots := np.flatnonzero(is_due & (kind == "slots"))):
            texts = patch(texts, slots, pc.replace_substring_regex(texts.take(slots), _OF_SLOTS_JOB, ""))
        # Reduced, a lesser ad of a job would be as good as the one that counts, and might take its place.
        return with_column(rows, "text", texts).filter(~is_spare).drop_null()

    def _events(self, rows: pa.Table) -> pa.Table:
        """In a log without years, the years are counted by the months that pass. So each month leaves a mark."""
        due = self._ask(
            "select place, stream, wall_time from batch inner join due_events using (stream, position) order by place",
            rows.drop_columns("text"),
        )
        texts, places = rows["text"].combine_chunks(), due["place"].to_numpy()
        marks: list[str | None] = [None] * len(places)
        for at in np.flatnonzero(mask_of(pc.equal(pc.year(due["wall_time"].combine_chunks()), _NO_YEAR))):
            stream, stamp = due["stream"][at].as_py(), due["wall_time"][at].as_py()
            if self._months.get(stream) != stamp.month:
                self._months[stream] = stamp.month
                marks[at] = f"008 (000.000.000) {stamp:%m/%d %H:%M:%S} Events were forgotten here.\n...\n"
        left = with_column(rows, "text", patch(texts, places, pa.array(marks, pa.string()))).drop_null()
        return screened(left, "events", self._orders, self._choices)

    def _dag_files(self, rows: pa.Table) -> pa.Table:
        is_due = mask_of(
            pc.is_in(rows["stream"].combine_chunks(), pa.array([own.id for own in self._dags], pa.int64()))
        )
        is_due = is_due | mask_of(pc.is_in(rows["execution"].combine_chunks(), self._outputs))
        return screened(rows.filter(~is_due), "dags", self._orders, self._choices)

    def _logged_attempts(self, stream: Stream) -> list[Part]:
        """What the ledger takes from the events that go, as ads of their own kind."""
        assert self._contents.index
        writer = parts.PartWriter(self._lake.root, "ads", self._contents.index.writer)
        fields = [field for field in FIELDS if field.kinds == "forgotten"]
        attempts = self._db.sql("from internal.attempts_in_logs('due_timelines') order by cluster_id, proc_id, attempt")
        for batch in attempts.to_arrow_table().combine_chunks().to_batches(_ATTEMPTS_AT_ONCE):
            lines = [_line(field.attributes, field.type, batch[field.name]) for field in fields]
            texts = pc.binary_join_element_wise(f'MyType = "{kinds.FORGOTTEN}"\n', *lines, "", null_handling="replace")
            positions = np.arange(len(texts)) + stream.records
            writer.write(pa.table([np.full(len(texts), stream.id), positions, texts], parts.SCHEMAS["ads"]))
            stream.records += len(texts)
        return writer.close()

    def whole(self) -> Manifest:
        """The lake as it is to be, as the state after the next batch."""
        state, batch = self._state, self._contents.state.batch + 1
        edits = {"ads": self._ads, "events": self._events, "dags": self._dag_files}
        rewrite = partial(upkeep.rewritten, self._lake, self._contents)
        state.parts = [new for part in state.parts for new in rewrite(part, edits[part.table])]
        for stream in self._dags:
            stream.records = 0
        stream = Stream(id=state.last_stream + 1, path="forgotten jobs", form="forgotten", modified_at=time.time())
        if added := self._logged_attempts(stream):
            state.parts += [msgspec.structs.replace(part, batch=batch) for part in added]
            state.streams.append(msgspec.structs.replace(clocks.as_set(stream, self._settings), batch=batch))
            state.last_stream = stream.id
        entries.replace_names(state, self._orders)
        return msgspec.structs.replace(Manifest.sum([state], batch), revised_at=batch)
