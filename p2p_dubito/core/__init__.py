"""The protocol without I/O: messages, the referee, the ledger, the seat and the transcript."""
