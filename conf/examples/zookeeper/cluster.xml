<?xml version="1.0"?>
<!-- Three ZooKeeper servers in a lab. They give up on a silent peer after 2.5 s (tickTime times syncLimit). -->
<configuration>
  <property name="system" value="zookeeper"/>
  <property name="var.force.sync" value="yes"/>
  <property name="var.jars" value="/usr/share/java/zookeeper.jar"/>

  <cluster lab="true">
    <service name="zookeeper" nodes="n1,n2,n3" port="2181">
      <file path="zoo.cfg">
        dataDir=${service.dir}/data
        clientPort=2181
        tickTime=500
        initLimit=10
        syncLimit=5
        forceSync=${var.force.sync}
        preAllocSize=1024
        autopurge.purgeInterval=1
        admin.enableServer=false
        4lw.commands.whitelist=srvr,hash
        server.1=${n1.address}:2888:3888
        server.2=${n2.address}:2888:3888
        server.3=${n3.address}:2888:3888
      </file>
      <file path="data/myid">${node.index}</file>
      <start>
        exec java -Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData \
          -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -Dorg.slf4j.simpleLogger.showDateTime=true \
          -cp ${var.jars}:/usr/share/java/slf4j-simple.jar \
          org.apache.zookeeper.server.quorum.QuorumPeerMain zoo.cfg
      </start>
      <!-- The port opens before there is a quorum. Only a server that serves tells its mode. -->
      <ready><![CDATA[
        timeout 5 bash -c 'exec 3<>/dev/tcp/${node.address}/2181 && echo srvr >&3 && grep -q ^Mode: <&3'
      ]]></ready>
    </service>
  </cluster>
</configuration>
