"""The public data sets, in the folder that PICKWELL_TEST_DATA names."""

import os
import tarfile
from pathlib import Path


def data(path):
    return Path(os.environ["PICKWELL_TEST_DATA"], path)


def unpack_opendb(folder):
    with tarfile.open(data("opendb/opendb.tar.gz")) as archive:
        archive.extractall(folder, filter="data")
    return folder
