"""What `reloop explain` has stored about a study's editions."""

from collections.abc import Iterator
from dataclasses import dataclass

from reloop.report.study.series import Edition, Series, slot_of
from reloop.store.explained import Explained, Explanation, Profile, Suspect
from reloop.store.row import Row


@dataclass(frozen=True)
class Explanations:
    by_folder: dict[str, Explained]

    def of(self, series: Series, row: Row) -> Explanation | None:
        """None too for a row that another rule has rescored as correct."""
        explained = self.by_folder[series.folders[slot_of(row)]]
        return explained.of(row) if row.outcome == "wrong" else None

    def items(self, edition: Edition) -> Iterator[Explanation]:
        for series in edition.series:
            yield from filter(None, (self.of(series, row) for row in series.rows))

    def suspects(self, edition: Edition) -> list[Suspect]:
        found: dict[str, Suspect] = {}
        for explained in self.by_folder.values():
            for suspect in explained.suspect_labels:
                if (suspect.benchmark, suspect.benchmark_sha256) == (edition.name, edition.sha256):
                    found.setdefault(suspect.problem_id, suspect)
        return sorted(found.values(), key=lambda suspect: suspect.rank)

    def profiles(self, edition: Edition) -> dict[str, Profile]:
        found: dict[str, Profile] = {}
        for explained in self.by_folder.values():
            for profile in explained.problems:
                if (profile.benchmark, profile.benchmark_sha256) == (edition.name, edition.sha256):
                    found.setdefault(profile.problem_id, profile)
        return found
