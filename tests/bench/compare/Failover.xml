<?xml version="1.0"?>
<!-- Ten kills of etcd's leader. var.timeout is the election time-out, in milliseconds. -->
<configuration>
  <property name="system" value="etcd"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="10"/>
  <property name="task.period" value="0"/>
  <property name="http.port" value="-1"/>
  <property name="client.routing" value="pinned"/>
  <property name="client.rate" value="20"/>
  <property name="var.timeout" value="500"/>

  <cluster lab="true">
    <service name="etcd" nodes="n1,n2,n3" port="2379">
      <start>
        exec etcd --name ${node.name} --data-dir data --pre-vote --heartbeat-interval 50 --election-timeout ${var.timeout} \
          --listen-client-urls http://${node.address}:2379 --advertise-client-urls http://${node.address}:2379 \
          --listen-peer-urls http://${node.address}:2380 --initial-advertise-peer-urls http://${node.address}:2380 \
          --initial-cluster n1=http://${n1.address}:2380,n2=http://${n2.address}:2380,n3=http://${n3.address}:2380
      </start>
    </service>
  </cluster>

  <task name="kill the leader" expect="failover">
    <action id="kill" type="KillProcess" target="role:leader" until="elected:kill" duration="20s"/>
  </task>
</configuration>
