-- A Wireshark dissector for the clear parts of tinlatch's packets, as docs/protocol.md has them.
-- It needs no key, so a record's body stays opaque.

local tinlatch = Proto("tinlatch", "tinlatch")
tinlatch.prefs.ports = Pref.range("Ports", "5000", "UDP and TCP ports", 65535)

local ID_END, TAG_SIZE, COOKIE_SIZE, FLAG, ESCAPE = 5, 16, 8, 0x7e, 0x7d

local kinds = {
    [0] = "Unconfirmed message", "Confirmed message", "End", "Acknowledgement", "Ping", "Refresh",
    "Rekey", "Request for a refresh", "Confirmed message", "Acknowledgement", "Acknowledgement, more waits",
    [11] = "A resumption, or a request for one",
    [12] = "Pass has ended",
    [13] = "Change of static key",
}
local reasons = {
    [0] = "Unknown connection", "Handshake refused", "Busy", "Locked", "Back-off", "Not offered",
    "Storage",
}
-- By the CRC-32 of their names.
local suites = { [0x465185a0] = "julia", [0x554c1dda] = "julia1" }
-- Each type that is no record: its name, and the parts that follow the connection id.
local types = {
    [0x10] = { "Hello", "message" },
    [0x18] = { "Hello with a cookie", "cookie", "message" },
    [0x19] = { "Cookie", "cookie" },
    [0x1a] = { "Notice", "reason" },
    [0x1b] = { "Named hello", "suite", "key_id", "message" },
    [0x1c] = { "Named hello with a cookie", "cookie", "suite", "key_id", "message" },
    [0x1d] = { "Query", "message" },
    [0x1e] = { "Report", "message" },
    [0x1f] = { "Request", "message" },
    [0x20] = { "Wake", "resumption_id", "wake_counter", "fresh", "body", "tag" },
    [0x21] = { "Reply to a wake", "fresh", "body", "tag" },
    [0x22] = { "Wake with a cookie", "cookie", "resumption_id", "wake_counter", "fresh", "body", "tag" },
}
for i = 1, 7 do
    types[0x10 + i] = { "Handshake message " .. i + 1, "message" }
end
for n = 0, 3 do
    types[0x28 + 2 * n] = { "Piece " .. n .. " of a pass", "body", "tag" }
    types[0x29 + 2 * n] = { "Answer to piece " .. n .. " of a pass", "body", "tag" }
end
local record = { "Record", "counter", "body", "tag" }

local fields = {
    type = ProtoField.uint8("tinlatch.type", "Type", base.HEX),
    id = ProtoField.uint32("tinlatch.id", "Connection id", base.HEX),
    message = ProtoField.bytes("tinlatch.message", "Handshake message"),
    cookie = ProtoField.bytes("tinlatch.cookie", "Cookie"),
    reason = ProtoField.uint8("tinlatch.reason", "Reason", base.DEC, reasons),
    suite = ProtoField.uint32("tinlatch.suite", "Suite's CRC", base.HEX, suites),
    key_id = ProtoField.bytes("tinlatch.key_id", "Responder's key id"),
    caller_id = ProtoField.bytes("tinlatch.caller_id", "Caller's key id, if this is Julia (unproven)"),
    resumption_id = ProtoField.bytes("tinlatch.resumption_id", "Resumption's id"),
    wake_counter = ProtoField.uint16("tinlatch.wake_counter", "Resumption's counter"),
    fresh = ProtoField.bytes("tinlatch.fresh", "Fresh bytes"),
    phase = ProtoField.uint8("tinlatch.phase", "Key phase", base.DEC, nil, 0x10),
    kind = ProtoField.uint8("tinlatch.kind", "Kind", base.DEC, kinds, 0x0f),
    counter = ProtoField.uint24("tinlatch.counter", "Counter"),
    body = ProtoField.bytes("tinlatch.body", "Encrypted body"),
    tag = ProtoField.bytes("tinlatch.tag", "Tag"),
    serial = ProtoField.uint8("tinlatch.fragment.serial", "Serial", base.DEC, nil, 0x3f),
    index = ProtoField.uint8("tinlatch.fragment.index", "Index", base.DEC, nil, 0x7f),
    last = ProtoField.bool("tinlatch.fragment.last", "Last", 8, nil, 0x80),
    piece = ProtoField.bytes("tinlatch.fragment.piece", "Piece"),
    checksum = ProtoField.uint16("tinlatch.checksum", "Checksum", base.HEX),
}
tinlatch.fields = fields
-- The parts without a size here take what the others leave.
local sizes = {
    cookie = COOKIE_SIZE, reason = 1, suite = 4, key_id = 4, counter = 3, tag = TAG_SIZE,
    resumption_id = 12, wake_counter = 2, fresh = 8,
}

local malformed = ProtoExpert.new("tinlatch.malformed", "No tinlatch packet",
    expert.group.MALFORMED, expert.severity.WARN)
local damaged = ProtoExpert.new("tinlatch.bad_checksum", "The frame's checksum is wrong",
    expert.group.CHECKSUM, expert.severity.WARN)
tinlatch.experts = { malformed, damaged }

local function refuse(tree, problem)
    tree:add_proto_expert_info(problem)
    return problem == damaged and "Bad checksum" or "Malformed"
end

-- Each of the functions that follow fills a tree, and gives a summary.

local function dissect_packet(bytes, tree)
    local type = bytes:len() >= ID_END and bytes(0, 1):uint() or 0
    local layout = types[type] or (type >= 0x40 and type < 0x60 and record) or { "" }
    local spare = bytes:len() - ID_END
    for i = 2, #layout do
        spare = spare - (sizes[layout[i]] or 0)
    end
    if #layout == 1 or spare < 0 then
        return refuse(tree, malformed)
    end
    local summary, offset = layout[1], ID_END
    tree:add(fields.type, bytes(0, 1)):append_text(" (" .. summary .. ")")
    tree:add_le(fields.id, bytes(1, 4))
    if layout == record then
        tree:add(fields.phase, bytes(0, 1))
        tree:add(fields.kind, bytes(0, 1))
        summary = (kinds[type % 16] or "Record of kind " .. type % 16)
            .. ", counter " .. bytes(ID_END, 3):le_uint()
    elseif type == 0x1a then
        summary = "Notice: " .. (reasons[bytes(ID_END, 1):uint()] or "another reason")
    end
    for i = 2, #layout do
        local size = sizes[layout[i]] or spare
        if size > 0 then
            tree:add_le(fields[layout[i]], bytes(offset, size))
        end
        if layout[i] == "suite" then
            summary = summary .. ", " .. (suites[bytes(offset, size):le_uint()] or "another suite")
        end
        offset = offset + size
    end
    -- Julia's m3 starts with an ephemeral, then 00 or 01, then the caller's key or its start.
    if type == 0x12 and spare >= 53 and bytes(ID_END + 32, 1):uint() <= 1 then
        tree:add(fields.caller_id, bytes(ID_END + 33, 4))
    end
    return summary .. string.format(", id %08x", bytes(1, 4):le_uint())
end

-- The pieces so far of each sender's packets, and the packet that each frame has completed.
local partial, completed = {}, {}

local function reassemble(key, position, piece)
    local pieces, index = partial[key] or {}, position % 0x80
    if pieces[index] and pieces[index] ~= piece then -- Its serial has come round again.
        pieces = {}
    end
    partial[key], pieces[index] = pieces, piece
    pieces.last = position >= 0x80 and index or pieces.last
    for i = 0, pieces.last or 0x80 do
        if not pieces[i] then
            return nil
        end
    end
    partial[key] = nil
    return table.concat(pieces, "", 0, pieces.last)
end

local function dissect_fragment(bytes, pinfo, tree)
    local head = bytes(0, 1):uint() >= 0xc0 and ID_END or 1
    if bytes:len() < head + 2 then
        return refuse(tree, malformed)
    end
    local position, piece = bytes(head, 1), bytes(head + 1)
    tree:add(fields.serial, bytes(0, 1))
    if head == ID_END then
        tree:add_le(fields.id, bytes(1, 4))
    end
    tree:add(fields.index, position)
    tree:add(fields.last, position)
    tree:add(fields.piece, piece)
    if not pinfo.visited then
        local key = tostring(pinfo.src) .. " " .. pinfo.src_port .. " " .. bytes(0, head):bytes():tohex()
        completed[pinfo.number] = reassemble(key, position:uint(), piece:bytes():tohex())
    end
    if completed[pinfo.number] then
        local whole = ByteArray.new(completed[pinfo.number]):tvb("Reassembled packet")
        return dissect_packet(whole, tree:add(tinlatch, whole(), "Reassembled packet"))
    end
    return "Fragment " .. position:uint() % 0x80
end

local function fcs16(bytes)
    local sum = 0xffff
    for i = 0, bytes:len() - 1 do
        sum = bit.bxor(sum, bytes:get_index(i))
        for _ = 1, 8 do
            sum = bit.bxor(bit.rshift(sum, 1), sum % 2 * 0x8408)
        end
    end
    return bit.bxor(sum, 0xffff)
end

local function dissect_frame(escaped, tree)
    local raw = escaped:raw():gsub(string.char(ESCAPE) .. "(.)", function(next)
        return string.char(bit.bxor(next:byte(), 0x20))
    end)
    if #raw < 3 then
        return refuse(tree, malformed)
    end
    local frame = ByteArray.new(raw, true):tvb("Unescaped frame")
    local packet, checksum = frame(0, #raw - 2), frame(#raw - 2, 2)
    tree:add_le(fields.checksum, checksum)
    if fcs16(packet:bytes()) ~= checksum:le_uint() then
        return refuse(tree, damaged)
    end
    return dissect_packet(packet:tvb(), tree)
end

local function dissect_stream(bytes, pinfo, root)
    local raw, start, summaries = bytes:raw(), 0, {}
    while start < #raw do
        local flag = raw:find(string.char(FLAG), start + 1, true)
        if not flag then
            pinfo.desegment_offset, pinfo.desegment_len = start, DESEGMENT_ONE_MORE_SEGMENT
            break
        end
        if flag - 1 > start then
            local escaped = bytes(start, flag - 1 - start)
            summaries[#summaries + 1] = dissect_frame(escaped, root:add(tinlatch, escaped))
        end
        start = flag
    end
    return table.concat(summaries, "; ")
end

local PORT_TCP = 2

function tinlatch.dissector(bytes, pinfo, root)
    pinfo.cols.protocol = "tinlatch"
    if pinfo.port_type == PORT_TCP then
        pinfo.cols.info = dissect_stream(bytes, pinfo, root)
    elseif bytes:len() > 0 and bytes(0, 1):uint() >= 0x80 then
        pinfo.cols.info = dissect_fragment(bytes, pinfo, root:add(tinlatch, bytes()))
    else
        pinfo.cols.info = dissect_packet(bytes, root:add(tinlatch, bytes()))
    end
    return bytes:len()
end

local registered

-- This runs for each capture, and after Wireshark's own dissectors have claimed port 5000.
function tinlatch.init()
    partial, completed = {}, {}
    for _, name in ipairs({ "udp.port", "tcp.port" }) do
        if registered then
            DissectorTable.get(name):remove(registered, tinlatch)
        end
        DissectorTable.get(name):add(tinlatch.prefs.ports, tinlatch)
    end
    registered = tinlatch.prefs.ports
end
