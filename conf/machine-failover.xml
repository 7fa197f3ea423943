<!-- The agent's file, usually /etc/failover/machine-failover.xml. Relative paths start from here.
     docs/agent.md describes every key. -->
<configuration>
  <!-- To be reached from another machine, listen on its address and set tls.cert and tls.key. -->
  <property name="listen" value="127.0.0.1:9982"/>
  <!-- (umask 077; openssl rand -hex 32 > token) -->
  <property name="token.file" value="token"/>
  <!-- The ledger and the audit log. Keep it off any disk that faults may fill. -->
  <property name="state.dir" value="/var/lib/machine-failover"/>
  <!-- A campaign for any other cluster is refused. -->
  <property name="cluster.name" value="staging"/>

  <!--
  <property name="tls.cert" value="agent.pem"/>
  <property name="tls.key" value="agent.key"/>
  <property name="tls.ca" value="clients-ca.pem"/>
  -->

  <!-- Destructive faults are refused unless they are listed.
  <property name="safety.allow" value="Reboot"/>
  <property name="reboot.command" value="systemctl reboot"/>
  -->

  <!-- Faults touch only the services that are declared here.
  <service name="etcd" unit="etcd.service" dir="/var/lib/etcd" port="2379" supervised="true"/>

  <service name="redis" pidfile="/run/redis/redis-server.pid" dir="/var/lib/redis" port="6379">
    <start>service redis-server start</start>
    <stop>service redis-server stop</stop>
  </service>

  <service name="api" pid.command="docker inspect -f '{{.State.Pid}}' api" port="8080">
    <start>docker start api</start>
    <stop>docker stop api</stop>
  </service>
  -->
</configuration>
