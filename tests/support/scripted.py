from p2p_dubito.cheats.game import ITALIAN, table
from p2p_dubito.cheats.game import StagedGame as Scripted

__all__ = ["ITALIAN", "Scripted", "table"]
