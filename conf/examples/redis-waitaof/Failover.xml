<?xml version="1.0"?>
<!-- Passes: Redis syncs its file once a second, and a write counts only once WAITAOF has confirmed that. Add
     -D redis.waitaof=false and the last second's writes are lost. It needs root, and Redis 7.2 or later, which
     Debian 12 lacks: name the program with -D var.redis=PATH. Redis 7.4.0 confirms too early, and fails. -->
<configuration>
  <property name="system" value="redis"/>
  <property name="var.redis" value="redis-server"/>
  <property name="redis.waitaof" value="true"/>
  <!-- Each write waits for the next sync. -->
  <property name="client.timeout" value="3s"/>
  <property name="client.count" value="4"/>
  <property name="action.provider" value="FileActionProvider"/>
  <property name="rounds" value="1"/>

  <cluster lab="true">
    <service name="redis" nodes="n1" port="6379">
      <start>
        exec ${var.redis} --bind ${node.address} --protected-mode no --save '' --appendonly yes --appendfsync everysec
      </start>
    </service>
  </cluster>

  <task name="cut the power">
    <action type="PowerLoss" target="n1" at="1500ms" duration="500ms"/>
  </task>
</configuration>
