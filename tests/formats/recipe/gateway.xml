<?xml version="1.0"?>
<configuration>
  <property name="listen" value="127.0.0.1:${env.AGENT_PORT}"/>
  <property name="token.file" value="token"/>
  <property name="state.dir" value="gateway"/>
  <property name="remote.state.dir" value="${conf.dir}/host"/>
  <property name="salt.program" value="${conf.dir}/salt.py"/>
  <node name="n1" salt="n1"/>
  <service name="db" port="5432" pidfile="db.pid"><start>sleep 600 &amp; echo $! >db.pid</start></service>
</configuration>
