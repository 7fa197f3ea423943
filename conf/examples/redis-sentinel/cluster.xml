<?xml version="1.0"?>
<!-- A Redis master and two replicas in a lab, with a Sentinel beside each. -->
<configuration>
  <property name="system" value="redis"/>
  <property name="var.appendonly" value="yes"/>

  <cluster lab="true">
    <service name="redis" nodes="n1,n2,n3" port="6379" ordered="true">
      <file path="redis.conf">
        bind ${node.address}
        protected-mode no
        save ""
        appendonly ${var.appendonly}
        appendfsync always
        repl-diskless-sync-delay 0
      </file>
      <init nodes="n2,n3">echo "replicaof ${n1.address} 6379" >> redis.conf</init>
      <start>redis-server ${service.dir}/redis.conf</start>
      <!-- Sentinel asks the master for its replicas only every 10 s, so they must be there before it starts. -->
      <ready>redis-cli -h ${node.address} info replication | grep -Eq 'role:master|master_link_status:up'</ready>
      <!-- Left alone, a deposed master comes back as a second master, until Sentinel corrects it. -->
      <rejoin>
        sed -i '/^replicaof /d' redis.conf
        [ ${leader.name} = ${node.name} ] || echo "replicaof ${leader.address} 6379" >> redis.conf
      </rejoin>
    </service>

    <service name="sentinel" nodes="n1,n2,n3" port="26379" needs="redis">
      <file path="sentinel.conf">
        bind ${node.address}
        protected-mode no
        sentinel monitor main ${n1.address} 6379 2
        sentinel down-after-milliseconds main 1500
        sentinel failover-timeout main 3000
        sentinel parallel-syncs main 2
      </file>
      <start>redis-server ${service.dir}/sentinel.conf --sentinel</start>
    </service>
  </cluster>
</configuration>
