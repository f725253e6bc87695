"""A Kerberos realm for the tests' cluster: MIT's KDC on its loopback, and Hadoop's settings."""

import os
import shutil
import subprocess
from pathlib import Path

REALM = "PIGKIT.TEST"
USER = "analyst"
KEYS = {"daemons.keytab": ["hadoop/localhost", "HTTP/localhost"], "user.keytab": [USER]}
CONFIGURATION = """\
[libdefaults]
default_realm = {realm}
dns_lookup_kdc = false
dns_lookup_realm = false
dns_canonicalize_hostname = false
rdns = false
udp_preference_limit = 1

[realms]
{realm} = {{
  kdc = 127.0.0.1:8888
  kdc_listen = 127.0.0.1:8888
  kdc_tcp_listen = 127.0.0.1:8888
  database_name = {folder}/principals
  key_stash_file = {folder}/stash
}}

[logging]
default = FILE:{folder}/kdc.log
"""
DAEMONS = [
    *("dfs.namenode.kerberos.principal", "dfs.datanode.kerberos.principal"),
    *("yarn.resourcemanager.principal", "yarn.nodemanager.principal", "mapreduce.jobhistory.principal"),
]
KEYTABS = [
    *("dfs.namenode.keytab.file", "dfs.datanode.keytab.file", "dfs.web.authentication.kerberos.keytab"),
    *("yarn.resourcemanager.keytab", "yarn.nodemanager.keytab", "mapreduce.jobhistory.keytab"),
]


def program(name):
    """One of MIT's, or None. conda-forge's Java comes with them."""
    java = Path(os.environ.get("PIGKIT_TEST_JAVA17", "/usr"))
    return shutil.which(name, path=f"{java}/sbin:{java}/bin:/usr/sbin:/usr/bin")


def environment(folder):
    """Keeps every program away from the machine's own realm and tickets."""
    file = str(folder / "krb5.conf")
    return {"KRB5_CONFIG": file, "KRB5_KDC_PROFILE": file, "KRB5CCNAME": f"FILE:{folder}/tickets"}


def java_options(folder):
    return [f"-Djava.security.krb5.conf={folder}/krb5.conf"]


def beside_a_kdc(folder, command):
    """Makes the realm, and returns a command that starts its KDC and then `command`."""
    (folder / "krb5.conf").write_text(CONFIGURATION.format(realm=REALM, folder=folder))

    def run(name, *arguments):
        subprocess.run([program(name), *arguments], env=environment(folder), check=True, capture_output=True)

    run("kdb5_util", "create", "-s", "-P", os.urandom(16).hex())
    for keytab, principals in KEYS.items():
        for principal in principals:
            run("kadmin.local", "addprinc", "-randkey", principal)
            run("kadmin.local", "ktadd", "-k", folder / keytab, principal)
    return ["/bin/sh", "-c", '"$0" && exec "$@"', program("krb5kdc"), *command]  # it detaches once it listens


def settings(folder):
    return {
        "hadoop.security.authentication": "kerberos",
        "hadoop.security.authorization": "true",
        "dfs.block.access.token.enable": "true",
        "dfs.data.transfer.protection": "authentication",
        "ignore.secure.ports.for.testing": "true",  # or a DataNode needs HTTPS for its web pages
        "dfs.web.authentication.kerberos.principal": f"HTTP/localhost@{REALM}",
        **dict.fromkeys(DAEMONS, f"hadoop/localhost@{REALM}"),
        **dict.fromkeys(KEYTABS, folder / "daemons.keytab"),
    }
