"""A search costs little in a long chain, since it opens only the logs that it needs."""

from itertools import islice

from housebook.audit.chain.reader import Logs, read_chain
from housebook.audit.disputes import chain_search
from housebook.audit.disputes.search import Query
from housebook.audit.log.access import OpenFiles
from housebook.audit.log.times import Period


def test_a_repeated_search_of_one_logs_period_opens_no_other_old_log(three, monkeypatch):
    def find(chain):
        query = Query(period=Period(*chain.links[0].header.span))
        # No later log adjusts these two.
        latest = islice(chain_search.matches(chain, query, [], newest_first=True), 2)
        return [match.started.round for match in latest]

    logs, opened, open_file = Logs(tuple(three.paths)), set(), OpenFiles.open
    found = read_chain(logs, find)
    monkeypatch.setattr(OpenFiles, "open", lambda files, path: opened.add(path) or open_file(files, path))
    assert read_chain(logs, find) == found != []
    assert opened == {three.paths[0]}
