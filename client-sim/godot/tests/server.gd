## A real terrane-server on a scratch folder, from the programs in TERRANE_BIN. It ends with this Godot, if not before.

var address = "127.0.0.1:0"

var _folder = DirAccess.create_temp("terrane")
var _pid = 0
var _helpers = []


func _init():
	FileAccess.open(path("key"), FileAccess.WRITE).store_line(Crypto.new().generate_random_bytes(32).hex_encode())


func path(file):
	return _folder.get_current_dir().path_join(file)


## Again on the same folder and port, if it has run before.
func start(flags = []):
	_pid = _spawn("terrane-server", ["--data", path("data"), "--listen", address] + flags)
	for attempt in 600:
		var status = JSON.parse_string(_run("terrane-admin", ["--admin", path("data/admin.sock"), "--json", "status"]))
		if status.ok:
			address = status.listen
			return
		OS.delay_msec(50)
	push_error("the server did not start: " + FileAccess.get_file_as_string(path("log")))


func start_with_tokens():
	start(["--token-key-file", path("key")])


## Returns its URL. It ends with this server.
func start_nats(program):
	var flags = ["-js", "-sd", path("nats"), "-a", "127.0.0.1", "-p", "-1", "--ports_file_dir", path("")]
	_helpers.append(_spawn(program, flags))
	var ports = path("nats-server_%d.ports" % _helpers[-1])
	for attempt in 600:
		if FileAccess.file_exists(ports) and FileAccess.get_size(ports) > 0:
			return JSON.parse_string(FileAccess.get_file_as_string(ports)).nats[0]
		OS.delay_msec(50)
	push_error("NATS did not start: " + FileAccess.get_file_as_string(path("log")))


## Returns the flags that serve it.
func copy_default_world():
	OS.execute("cp", ["-r", ProjectSettings.globalize_path("res://") + "../../worlds/default", path("world")])
	return ["--world", path("world")]


func kill():
	for pid in _helpers + [_pid]:
		if pid > 0:
			OS.kill(pid)
	_helpers = []
	_pid = 0


func run_bots(script, count):
	var file = ProjectSettings.globalize_path(script)
	_helpers.append(_spawn("terrane-sim", ["run", file, "--bots", count, "--server", address, "--timeout", 3600]))


func token(account):
	return _run("terrane-server", ["token", account, "--token-key-file", path("key")])


func admin(words):
	var reply = JSON.parse_string(_run("terrane-admin", ["--admin", path("data/admin.sock"), "--json"] + words))
	if not reply.ok:
		push_error("%s: %s" % [words, reply.error])
	return reply


func _spawn(program, arguments):
	var script = 'log=$1; shift; exec setpriv --pdeathsig KILL "$@" >>"$log" 2>&1'
	return OS.create_process("sh", ["-c", script, "sh", path("log"), _program(program)] + arguments.map(str))


func _run(program, arguments):
	var child = OS.execute_with_pipe(_program(program), arguments.map(str))
	var output = PackedByteArray()
	var piece = child.stdio.get_buffer(65536)
	while not piece.is_empty():
		output += piece
		piece = child.stdio.get_buffer(65536)
	OS.kill(child.pid)  # Which also reaps it.
	return output.get_string_from_utf8()


static func _program(program):
	return program if program.is_absolute_path() else OS.get_environment("TERRANE_BIN").path_join(program)
