<?xml version="1.0"?>
<!-- Offers for a system that is only expected to survive restarts and pauses. -->
<configuration>
  <action type="RestartProcess" target="role:leader" mode="kill"/>
  <action type="RestartProcess" target="role:follower" mode="kill"/>
  <action type="KillProcess" target="role:follower"/>
  <action type="PauseProcess" target="role:follower"/>
</configuration>
