"""Write protocol/vectors afresh: python -m tests.tools.make_vectors [FOLDER]"""

import sys
from pathlib import Path

from tests.vectors.files import FOLDER, write_files

if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else FOLDER
    print(f"Wrote {write_files(folder)} files to {folder}")
