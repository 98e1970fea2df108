"""Everything that travels between computers: discovery, channels, the lobby and the mesh."""
