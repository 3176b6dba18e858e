# Paste this under "Create New App", "From a manifest" at https://api.slack.com/apps. See slack.md.
display_information:
  name: Countersign
  description: An assistant whose dangerous tools wait for an admin's button.
features:
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: Countersign
    always_online: true
  slash_commands:
    - command: /ask
      description: Ask the assistant
      usage_hint: a question, or help
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read # mentions
      - channels:history # threads in public channels that the bot is in
      - channels:read # the channel's name on a card
      - chat:write # answers and cards
      - commands # /ask
      - files:read # files that people send
      - files:write # files that the bot sends
      - groups:history # threads in private channels that the bot is in
      - groups:read # a private channel's name on a card
      - im:history # direct messages
      - im:read # checking a direct message that gets cards
      - im:write # finding a person's direct message with the bot
      - mpim:history # mentions and threads in group direct messages
      - mpim:read # checking a group direct message that gets cards
      - usergroups:read # user groups that hold a role
      - users:read # names, languages and deactivated accounts
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - subteam_members_changed
      - subteam_updated
      - user_change
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  token_rotation_enabled: false
