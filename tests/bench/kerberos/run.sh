#!/usr/bin/env bash
# Runs the HDFS and HBase examples, secured by an MIT KDC in their lab, through two NameNode failovers. The tester's
# tickets last 30 s, so a run outlives several. A keytab with an old key must then be named before any fault.
#   SYSTEMS   any of "hdfs" and "hbase"
set -euo pipefail

failover=$(realpath "${FAILOVER_BUILD:-build}/bin/failover")
# A lab's services run as another user, who may not be able to read the checkout.
work=$(mktemp -d)
cp -r conf/examples/{hdfs,hbase} tests/bench/kerberos/secured.xml "$work"
sed "s|WORK|$work|" tests/bench/kerberos/krb5.conf >"$work/krb5.conf"
cd "$work"
export KRB5_CONFIG=$work/krb5.conf KRB5_KDC_PROFILE=$work/krb5.conf PATH=$PATH:/usr/sbin

mkdir realm site
kdb5_util create -s -P master >/dev/null
{
    for principal in {server,HTTP}/{n1,n2,n3,nn1,nn2,m1,m2,rs1,rs2,rs3,rest}; do
        printf '%s\n' "addprinc -randkey $principal" "ktadd -k servers.keytab $principal"
    done
    printf '%s\n' 'addprinc -randkey +requires_preauth -maxlife 30s tester' 'ktadd -k '{old,tester}'.keytab tester'
} | kadmin.local >/dev/null 2>&1
chmod -R a+rwX "$work"

kdc="<node name='kdc' faults='false'/><service name='kdc' nodes='kdc' port='8888'><start>exec /usr/sbin/krb5kdc -n</start></service>"
# shellcheck disable=SC2016
sed -i -e 's|<property name="fs.defaultFS"|${var.hadoop.secured}&|' \
    -e "s|<service name=\"journalnode\"|$kdc& needs='kdc'|" \
    -e 's|<file path="conf/hdfs-site.xml">.*|&<file path="conf/core-site.xml">${var.hadoop.site}</file>|' hdfs/services.xml
# shellcheck disable=SC2016
sed -i -e 's|<property name="hbase.cluster.distributed"|${var.hbase.secured}&|' \
    -e 's|<file path="conf/log4j.properties">.*|&<file path="conf/core-site.xml">${var.hadoop.site}</file>|' hbase/cluster.xml
# HBase's Java client, which spreads the table, reads these.
cat >site/hbase-site.xml <<'XML'
<configuration>
  <property name="hadoop.security.authentication" value="kerberos"/>
  <property name="hadoop.kerberos.min.seconds.before.relogin" value="1"/>
  <property name="hbase.security.authentication" value="kerberos"/>
  <property name="hbase.master.kerberos.principal" value="server/_HOST@LAB"/>
  <property name="hbase.regionserver.kerberos.principal" value="server/_HOST@LAB"/>
  <property name="hbase.zookeeper.quorum" value="n1,n2,n3"/>
  <property name="dfs.nameservices" value="lab"/>
  <property name="dfs.ha.namenodes.lab" value="nn1,nn2"/>
  <property name="dfs.namenode.http-address.lab.nn1" value="nn1:9870"/>
  <property name="dfs.namenode.http-address.lab.nn2" value="nn2:9870"/>
</configuration>
XML

status=0
for system in ${SYSTEMS:-hdfs hbase}; do
    echo "<configuration><include file='$system/cluster.xml'/><include file='secured.xml'/></configuration>" >"$system.xml"
    site=()
    [[ $system == hdfs ]] || site=(-D hbase.conf.dir=site)
    "$failover" run "$system.xml" "${site[@]}" --out "$system-run" >"$system.out" 2>"$system.err" || status=1
    head -n 1 "$system.out"
    # Each task must have found another NameNode active, and the tasks must have outlasted two tickets.
    read -r victims seconds < <(jq -rs 'map(select(.event == "finished")) |
        "\(map(.actions[0].nodes[0]) | unique | length) \((last.actions[0].ended - first.actions[0].began) / 1000 | floor)"' \
        "$system-run/tasks.jsonl" || echo 0 0)
    echo "$system: $victims NameNodes were active in turn, over $seconds s"
    ((victims == 2 && seconds > 60)) || status=1
    [[ -z $(find "$system-run" -name '*.keytab') ]] || status=1
done

if [[ " ${SYSTEMS:-hdfs} " == *' hdfs '* ]]; then
    refused=0
    "$failover" run hdfs.xml -D kerberos.keytab=old.keytab --out wrong >wrong.out 2>wrong.err || refused=$?
    echo "a wrong keytab: exit status $refused; $(grep -h 'cannot log in' wrong.out wrong.err)"
    [[ $refused == 3 && $(cat wrong.out wrong.err | grep -c 'cannot log in to Kerberos') == 1 && ! -s wrong/tasks.jsonl ]] || status=1
fi

if ((status == 0)); then rm -r "$work"; else echo "the runs are in $work"; fi
exit "$status"
