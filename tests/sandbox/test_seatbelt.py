"""The profile for macOS, as text. It has not been run on a Mac."""

from loopjudge.sandbox.seatbelt import parse_ports, render_profile

OWN = '(subpath "/private/tmp/my \\"café\\"") (subpath "/Users/me/Library/Caches/go-build")'
WRITABLE = ['/private/tmp/my "café"', "/Users/me/Library/Caches/go-build"]


def test_each_exception_follows_the_rule_that_it_is_an_exception_to():
    assert render_profile(WRITABLE, {6379, 5432}).splitlines() == [
        "(version 1)",
        "(allow default)",
        "(deny file-write*)",
        f"(allow file-write* {OWN})",
        '(allow file-write* (regex #"^/dev/(null|zero|ptmx|dtracehelper|tty.*|fd/.*)$"))',
        "(deny signal)",
        "(allow signal (target same-sandbox))",
        "(deny network-outbound)",
        f"(allow network-outbound {OWN})",
        '(allow network-outbound (literal "/private/var/run/mDNSResponder"))',
        '(allow network-outbound (remote ip "localhost:*"))',
        '(deny network-outbound (remote ip "localhost:5432"))',
        '(deny network-outbound (remote ip "localhost:6379"))',
    ]


def test_the_network_setting_opens_the_network_and_no_file():
    closed, opened = (render_profile(WRITABLE, ports).splitlines() for ports in ([], None))
    assert opened == [rule for rule in closed if "network" not in rule]
    assert "(deny network-outbound)" in closed


def test_only_listening_ports_are_taken():
    """In the form that BSD's netstat prints, with a dot before the port."""
    netstat = """Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.50412        127.0.0.1.5432         ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.6379               *.*                    LISTEN
tcp46      0      0  *.8080                 *.*                    LISTEN
"""
    assert parse_ports(netstat) == {5432, 6379, 8080}
