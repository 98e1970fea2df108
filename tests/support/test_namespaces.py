from tests.support.namespaces import Lan


def test_a_lan_ends_what_was_started_on_it():
    with Lan(1) as lan:
        process = lan.hosts[0].start("sleep", "60")
    assert process.returncode == -9
