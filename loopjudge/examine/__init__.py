"""Examining a change whose tests pass: is the work really done?"""
