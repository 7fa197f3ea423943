<?xml version="1.0"?>
<!-- Chronos has no copies. Its one stored value is the ceiling of its timestamps, which a first failover moves
     ahead of the clock. With the damage "changed", a second failover finds that ceiling at zero. -->
<configuration>
  <include file="common.xml"/>
  <property name="system" value="chronos"/>
  <property name="var.victim" value="n2"/>

  <cluster lab="true">
    <service name="zookeeper" nodes="n1" port="2181">
      <file path="zoo.cfg">
        dataDir=${service.dir}/data
        clientPort=2181
        tickTime=500
        preAllocSize=1024
        admin.enableServer=false
      </file>
      <start>
        exec java -Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData \
          -cp /usr/share/java/zookeeper.jar org.apache.zookeeper.server.ZooKeeperServerMain zoo.cfg
      </start>
      <ready><![CDATA[
        timeout 5 bash -c 'exec 3<>/dev/tcp/${node.address}/2181 && echo srvr >&3 && grep -q ^Mode: <&3'
      ]]></ready>
    </service>

    <service name="chronos" nodes="n2" port="7911" needs="zookeeper">
      <file path="chronos.cfg">
        zkQuorum=${n1.address}:2181
        clusterName=default-cluster
        sessionTimeout=3000
        connectRetryTimes=10
        zkSecure=false
        serverHost=${node.address}
        serverPort=7911
        maxThread=10000
        zkAdvanceTimestamp=26214400000
      </file>
      <start>exec ${var.doomed} ${node.address} 7911 chronos-stand-in chronos.cfg</start>
      <rejoin>
        if [ -e restarted ]; then
          case ${var.damage} in
          changed) python3 ${conf.dir}/zero-znode.py ${n1.address} /chronos/default-cluster/persistent-timestamp ;;
          dies) touch doomed ;;
          esac
        fi
        touch restarted
      </rejoin>
    </service>
  </cluster>

  <task name="fail over twice">
    <action id="first" type="KillProcess" target="${var.victim}" duration="4s"/>
    <action type="KillProcess" target="${var.victim}" after="first.end" at="2s" duration="4s"/>
  </task>
</configuration>
