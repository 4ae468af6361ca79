"""Four judges of other things. Each reads, judges and writes; none imports another."""
