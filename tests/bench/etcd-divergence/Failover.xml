<?xml version="1.0"?>
<!-- Kills all members of a busy etcd at once, again and again. var.etcd is the server's program. -->
<configuration>
  <property name="system" value="etcd"/>
  <property name="var.etcd" value="etcd"/>
  <property name="http.port" value="-1"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1000"/>
  <property name="task.period" value="0"/>
  <property name="client.rate" value="0"/>
  <property name="client.count" value="3"/>
  <property name="client.timeout" value="2s"/>
  <property name="client.value.size" value="1,16,256"/>

  <cluster lab="true">
    <service name="etcd" nodes="n1,n2,n3" port="2379">
      <start>
        exec ${var.etcd} --name ${node.name} --data-dir data --logger zap --log-level warn --pre-vote \
          --listen-client-urls http://${node.address}:2379 --advertise-client-urls http://${node.address}:2379 \
          --listen-peer-urls http://${node.address}:2380 --initial-advertise-peer-urls http://${node.address}:2380 \
          --initial-cluster n1=http://${n1.address}:2380,n2=http://${n2.address}:2380,n3=http://${n3.address}:2380 \
          --auto-compaction-mode revision --auto-compaction-retention 10000
      </start>
    </service>
  </cluster>

  <action type="KillProcess" target="all" at="1s" duration="100ms"/>
</configuration>
