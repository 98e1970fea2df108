"""Write protocol/vectors afresh: python tests/make_vectors.py [FOLDER]"""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    from tests.vectors.files import FOLDER, write_files

    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else FOLDER
    print(f"Wrote {write_files(folder)} files to {folder}")
