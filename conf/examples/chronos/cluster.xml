<?xml version="1.0"?>
<!-- Two stand-ins for Chronos in a lab, and three real ZooKeeper servers. -->
<configuration>
  <property name="system" value="chronos"/>
  <!-- For real servers, change only this:
       java -cp '.:/opt/chronos/lib/*' com.xiaomi.infra.chronos.ChronosServer -->
  <property name="var.start" value="chronos-stand-in chronos.cfg"/>

  <cluster lab="true">
    <service name="zookeeper" nodes="n1,n2,n3" port="2181">
      <file path="zoo.cfg">
        dataDir=${service.dir}/data
        clientPort=2181
        tickTime=500
        initLimit=10
        syncLimit=5
        preAllocSize=1024
        autopurge.purgeInterval=1
        admin.enableServer=false
        server.1=${n1.address}:2888:3888
        server.2=${n2.address}:2888:3888
        server.3=${n3.address}:2888:3888
      </file>
      <file path="data/myid">${node.index}</file>
      <start>
        exec java -Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData \
          -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -Dorg.slf4j.simpleLogger.showDateTime=true \
          -cp /usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar \
          org.apache.zookeeper.server.quorum.QuorumPeerMain zoo.cfg
      </start>
      <!-- The port opens before there is a quorum. Only a server that serves tells its mode. -->
      <ready><![CDATA[
        timeout 5 bash -c 'exec 3<>/dev/tcp/${node.address}/2181 && echo srvr >&3 && grep -q ^Mode: <&3'
      ]]></ready>
    </service>

    <!-- A server exits when it loses ZooKeeper, so it needs a supervisor. -->
    <service name="chronos" nodes="n4,n5" port="7911" needs="zookeeper" supervised="true">
      <file path="chronos.cfg">
        zkQuorum=${n1.address}:2181,${n2.address}:2181,${n3.address}:2181
        clusterName=default-cluster
        sessionTimeout=3000
        connectRetryTimes=10
        zkSecure=false
        serverHost=${node.address}
        serverPort=7911
        maxThread=10000
        zkAdvanceTimestamp=26214400000
      </file>
      <start>exec ${var.start}</start>
    </service>
  </cluster>
</configuration>
