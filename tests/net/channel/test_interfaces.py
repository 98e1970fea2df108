"""Which address a table shows, and whether it is found, on computers with odd sets of devices."""

import pytest

from tests.net.discovery.test_doctor import dubito, outcome
from tests.support.namespaces import Lan
from tests.support.stand_in import StandIn


def spare(name, address, plugged=True):
    """A port whose cable leads nowhere, or is pulled out."""
    return f"""
        ip link add {name} type veth peer name far-{name}
        ip link set far-{name} {"up" if plugged else "down"}
        ip link set {name} up
        ip address add {address} dev {name} nodad 2>/dev/null
    """


def renamed(name):
    return f"ip link set eth0 down; ip link set eth0 name {name}; ip link set {name} up\n"


def bridged(name):
    return f"""
        ip link add {name} up type bridge mcast_snooping 0
        ip address flush dev eth0
        ip link set eth0 master {name}
        ip address add 10.77.0.2/24 dev {name}
    """


NO_IPV6 = "echo 1 > /proc/sys/net/ipv6/conf/default/disable_ipv6\n"
THIRTY = "".join(spare(f"eth0.{n}", f"192.168.{n}.1/24") for n in range(30))


@pytest.mark.parametrize(
    ("setup", "said"),
    [
        (
            renamed("wlan0") + spare("eth1", "192.168.1.5/24", plugged=False),
            "not connected: 192.168.1.5 (eth1)",
        ),
        (bridged("br-lan") + spare("eth1", "fe80::5/64"), "10.77.0.2 (br-lan)"),
        (bridged("virbr0") + spare("eth1", "fe80::5/64"), "10.77.0.2 (virbr0)"),
        (THIRTY, "name its address with --interface"),
        (renamed("eth0.77") + NO_IPV6 + THIRTY, "10.77.0.2 (eth0.77)"),
    ],
    ids=["an unplugged port", "a bridge", "a virtual bridge", "thirty VLANs", "the LAN among thirty VLANs"],
)
def test_the_address_that_friends_can_reach_comes_first(setup, said):
    with Lan(2) as lan:
        guest, host = lan.hosts
        looking = StandIn(guest, "--browse")
        host.shell(setup)
        looking.wait_for()
        StandIn(host, "Cucina")
        assert looking.wait_for_tables("Cucina")[0].startswith("10.77.0.2:")
        _, doctor, _ = outcome(dubito(host, "doctor"))
    assert "a table here would be at 10.77.0.2." in doctor
    assert said in doctor


def test_the_doctor_does_not_call_a_dead_address_ok():
    with Lan(1) as lan:
        [host] = lan.hosts
        host.shell("ip link del eth0\n" + spare("eth1", "192.168.1.5/24", plugged=False))
        doctors = [dubito(host, "doctor"), dubito(host, "doctor", "--interface", "192.168.1.5")]
        (status, any_address, _), (chosen_status, chosen, _) = map(outcome, doctors)
    assert status == 1 and "plug in a cable" in any_address and "would be at 127.0.0.1" in any_address
    assert chosen_status == 1 and "That device is not connected" in chosen
