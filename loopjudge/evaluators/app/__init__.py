"""`eval app`: a running application, judged against its sprint contract."""
