<?xml version="1.0"?>
<!-- A ZooKeeper server's log is edited while the server is down. The long commit log lets it rejoin without a
     snapshot from the leader, which would repair it. The victim is n1, which never leads at the start: a former leader
     gets a snapshot whenever it has logged a proposal that nobody else has. -->
<configuration>
  <include file="common.xml"/>
  <property name="system" value="zookeeper"/>

  <cluster lab="true">
    <service name="zookeeper" nodes="n1,n2,n3" port="2181">
      <file path="zoo.cfg">
        dataDir=${service.dir}/data
        clientPort=2181
        tickTime=500
        initLimit=20
        syncLimit=10
        preAllocSize=1024
        admin.enableServer=false
        4lw.commands.whitelist=srvr,hash
        server.1=${n1.address}:2888:3888
        server.2=${n2.address}:2888:3888
        server.3=${n3.address}:2888:3888
      </file>
      <file path="data/myid">${node.index}</file>
      <start>
        exec ${var.doomed} ${node.address} 2181 \
          java -Xmx128m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Dzookeeper.commitLogCount=100000 \
          -Dorg.slf4j.simpleLogger.defaultLogLevel=warn \
          -cp /usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar \
          org.apache.zookeeper.server.quorum.QuorumPeerMain zoo.cfg
      </start>
      <rejoin>python3 ${conf.dir}/damage.py zookeeper ${var.damage} data/version-2/log.*</rejoin>
    </service>
  </cluster>

  <action type="KillProcess" target="${var.victim}" at="1s" duration="200ms"/>
</configuration>
