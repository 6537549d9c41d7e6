// Options of Salt's that Saltern does not act on. One that an option group declares is ours, whatever is listed here.
import type { Value } from "../values/value.ts";

/** Those whose absence changes what happens, each with what to know and the values that ask for nothing. */
const CONSEQUENTIAL: readonly [names: string, consequence: string, harmless?: readonly Value[]][] = [
  ["user", "The daemon runs as whoever starts it: set User= in its unit.", ["root"]],
  ["sudo_user", "Jobs run as the daemon's user."],
  ["open_mode", "Keys are always checked."],
  ["master_type", "`master` is a name or a list that is tried in turn.", ["str", "failover", "disable"]],
  ["id_function", "Set `id` instead."],
  ["source_interface_name source_address source_ret_port", "The system chooses the source of the connection."],
  ["syndic_master order_masters", "There are no syndics."],
  ["disable_modules whitelist_modules disable_returners", "Every function stays available."],
  ["renderer_whitelist renderer_blacklist", "Every renderer stays available."],
  ["engines thorium_top thoriumenv", "No engine is started."],
  ["reactor", "Reactions run on the master alone."],
  ["master_tops", "Only top files assign states."],
  ["ext_pillar decrypt_pillar", "Pillar will lack this data."],
  ["gitfs_remotes hgfs_remotes svnfs_remotes", "These files are not served."],
  ["publisher_acl publisher_acl_blacklist sudo_acl", "Only the master's own user can run commands."],
  ["rest_tornado rest_wsgi", "The HTTP API is set up by rest_cherrypy."],
  ["rest_timeout", "A runner is waited for until it ends, or for its lowstate's `timeout`."],
  ["autosign_grains_dir", "Use a join token, from 'master keys token'."],
  ["ext_job_cache", "Nothing is sent there."],
  ["master_job_cache", "Jobs are kept in the master's own store.", ["local_cache"]],
  ["file_ignore_regex file_ignore_glob", "These files are served."],
  ["lock_saltenv", "A call can still name another environment."],
  ["backup_mode", "Give `backup` to each state that needs one."],
  ["snapper_states", "No snapshot is taken."],
  ["proxy_host", "HTTP requests go straight to their server."],
  ["fips_mode", "Use a Node that is built for FIPS."],
  ["append_minionid_config_dirs", "Give each minion a `root_dir` of its own."],
  ["max_minions", "Any number of minions may connect."],
];

export const consequential = new Map(
  CONSEQUENTIAL.flatMap(([names, consequence, harmless = []]) =>
    names.split(" ").map((name) => [name, { consequence, harmless }] as const),
  ),
);

/** Those that tune Salt's own transport, processes, caches and logs, or that matter only beside one of the above. */
export const harmless = new Set(
  `acceptance_wait_time acceptance_wait_time_max allow_minion_key_revoke always_verify_signature archive_jobs auth_events
  auth_mode auth_safemode auth_timeout auth_tries autosign_timeout
  bootstrap_delay cache cache_jobs cache_sreqs cachedir cli_summary client_acl_verify cluster_mode
  cmd_safe color con_cache conf_file cython_enable default_top detect_remote_minions discovery drop_messages_signature_fail
  enable_gpu_grains enable_lspci enable_ssh_minions enable_zip_modules env_order environment
  event_match_type failhard features file_buffer_size file_client
  file_recv_max_size file_roots gather_job_timeout grains_cache grains_cache_expiration grains_deep_merge
  grains_refresh_every grains_refresh_pre_exec hash_type interface ipv6 job_cache job_cache_store_endtime keep_acl_in_token
  keep_jobs keep_jobs_seconds key_cache key_logfile key_pass keysize local maintenance_interval master
  master_alive_interval master_failback master_failback_interval master_finger master_port master_pubkey_signature
  master_roots master_shuffle master_sign_key_name master_sign_pubkey master_stats master_stats_event_iter master_tops_first
  master_tries master_uri_format master_use_pubkey_signature max_event_size max_open_files metadata_server_grains
  mine_return_job minion_data_cache minion_jid_queue_hwm
  minion_restart_command minion_sign_messages modules_max_memory multifunc_ordered multiprocessing no_proxy nodegroups
  on_demand_ext_pillar optimization_order output permissive_acl permissive_pki_access pidfile pillarenv
  pillarenv_from_saltenv ping_interval ping_on_rotate pki_dir presence_events preserve_minion_cache process_count_max pub_hwm
  pub_ret publish_port publish_session random_master random_reauth_delay random_startup_delay range_server rejected_retry
  renderer require_minion_sign_messages resolve_dns_fallback ret_port retry_dns retry_dns_count roots_update_interval
  rotate_aes_key runner_returns salt_cp_chunk_size saltenv serial server_id_use_crc show_jid
  show_timeout sign_pub_messages signing_key_pass sock_dir sock_pool_size source_publish_port ssl test timeout
  top_file_merging_strategy transport unique_jid update_restart_services update_url use_master_when_local
  use_superseded verify_env verify_master_pubkey_sign worker_threads yaml_utf8
  add_proxymodule_to_opts http_connect_timeout http_max_body http_request_timeout log_datefmt min_extra_mods pillar_cache
  pillar_version queue_dirs remote_minions_port snapper_states_config sqlite_queue_dir thin_extra_mods`.split(/\s+/),
);

/** Families of the same. */
export const HARMLESS_FAMILIES =
  /^(zmq|tcp|ipc|recon|return_retry|memcache|syndic|winrepo|gitfs|git_pillar|azurefs|s3fs|django_auth|pass|hgfs|svnfs|minionfs|ssh|proxy|reactor|event_return|gpg|decrypt_pillar|token|eauth|netapi|log_(date)?fmt|log_rotate|log_granular|pillar_cache|fileserver)_|_niceness$/;
