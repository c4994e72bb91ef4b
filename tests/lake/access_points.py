"""Machines that harvest without loading, and a centre that has copies of their lakes."""

import shutil

from condorlake import run
from condorlake.config import Settings, Source
from condorlake.sources.harvest import Request
from tests.helpers import write


class AccessPoint:
    """All have their files at the same path, `work/home`, though only while they harvest."""

    def __init__(self, work, name):
        self.name, self.home, self.data = name, work / "home", work / name / "data"
        self.folder, self.copy = write(work / name / "files", {}), write(work / "copies" / name, {})
        self.settings = Settings(timezone="UTC", machine=name, sources=(Source(str(self.home)),))

    def harvest(self, files=None):
        write(self.folder, files or {}).rename(self.home)
        try:
            return run.harvest_only(self.data, self.settings, Request.configured("ingest", self.settings))
        finally:
            self.home.rename(self.folder)

    def send(self, is_sent=lambda file: True, delete=True):
        """As rsync would. `is_sent` picks the files that arrive before it is interrupted."""
        lake = self.data / "lake"
        files = [path.relative_to(lake) for path in sorted(lake.rglob("*")) if path.is_file()]
        for file in filter(is_sent, files):
            (self.copy / file).parent.mkdir(exist_ok=True)
            shutil.copy2(lake / file, self.copy / file)
        for path in list(self.copy.rglob("*")) if delete else ():
            if path.is_file() and path.relative_to(self.copy) not in files:
                path.unlink()

    def report(self, files=None):
        self.harvest(files)
        self.send()


def settings_of_centre(points, **more):
    return Settings(timezone="UTC", machine="centre", sources=tuple(Source(str(own.copy)) for own in points), **more)
