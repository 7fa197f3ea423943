<?xml version="1.0"?>
<!-- An etcd member's database is edited while the member is down. -->
<configuration>
  <include file="common.xml"/>
  <property name="system" value="etcd"/>

  <cluster lab="true">
    <service name="etcd" nodes="n1,n2,n3" port="2379">
      <start>
        exec ${var.doomed} ${node.address} 2379 \
          etcd --name ${node.name} --data-dir data --logger zap --log-level warn --pre-vote \
          --listen-client-urls http://${node.address}:2379 --advertise-client-urls http://${node.address}:2379 \
          --listen-peer-urls http://${node.address}:2380 --initial-advertise-peer-urls http://${node.address}:2380 \
          --initial-cluster n1=http://${n1.address}:2380,n2=http://${n2.address}:2380,n3=http://${n3.address}:2380
      </start>
      <rejoin>python3 ${conf.dir}/damage.py etcd ${var.damage} data/member/snap/db</rejoin>
    </service>
  </cluster>

  <action type="KillProcess" target="${var.victim}" at="1s" duration="200ms"/>
</configuration>
