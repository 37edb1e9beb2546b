/* The library against protocol/vectors/messages.json, with which the clients in other languages check themselves. */
#include <jansson.h>
#include <openssl/crypto.h>

#include "stage.h"
#include "testing.h"

static json_t *load(void) {
    json_t *file = json_load_file(TESTING_SOURCE_DIR "/protocol/vectors/messages.json", 0, NULL);
    assert_non_null(file);
    return file;
}

static const json_t *rows_at(const json_t *file, const char *key) {
    const json_t *rows = json_object_get(file, key);
    assert_true(json_array_size(rows) > 0);
    return rows;
}

static void append_bytes(buffer *out, const json_t *row) {
    const json_t *hex = json_object_get(row, "bytes");
    const size_t size = json_string_length(hex) / 2;
    assert_true(OPENSSL_hexstr2buf_ex(buffer_extend(out, size), size, NULL, json_string_value(hex), '\0'));
}

static void a_clients_messages_are_read_and_written_alike(void **state) {
    (void)state;
    json_t *file = load(), *row;
    unpacker reader = {0};
    size_t index;
    json_array_foreach(rows_at(file, "from_client"), index, row) {
        buffer given = {0}, written = {0};
        append_bytes(&given, row);
        wire_client_message message;
        const char *fault;
        assert_true(wire_decode_client(&reader, buffer_slice(&given), &message, &fault));
        if (message.type == WIRE_MOVE) {
            wire_encode_move(&written, &message.as.move);
        } else if (message.type == WIRE_ACT) {
            wire_encode_act(&written, &message.as.act);
        } else {
            wire_encode_proof(&written);
        }
        assert_int_equal(written.size, given.size);
        assert_memory_equal(written.data, given.data, given.size);
        wire_client_message_free(&message);
        buffer_free(&given);
        buffer_free(&written);
    }
    unpacker_free(&reader);
    json_decref(file);
}

static terrane_value value_of(const json_t *scalar) {
    return json_is_boolean(scalar)   ? terrane_flag(json_is_true(scalar))
           : json_is_integer(scalar) ? terrane_integer(json_integer_value(scalar))
           : json_is_real(scalar)    ? terrane_number(json_real_value(scalar))
           : json_is_string(scalar)  ? terrane_text(json_string_value(scalar))
                                     : terrane_nil();
}

static void assert_holds(const terrane_client *client, json_t *expected) {
    json_int_t id, x, y, z, yaw;
    const char *kind, *name;
    json_t *props, *value;
    assert_int_equal(json_unpack(expected, "{sI ss s[III] sI so}", "id", &id, "kind", &kind, "position", &x, &y, &z,
                                 "yaw", &yaw, "props", &props),
                     0);
    const terrane_object *object = terrane_client_object(client, (terrane_id)id);
    assert_non_null(object);
    assert_string_equal(object->kind->name, kind);
    assert_true(terrane_position_equal(object->position, terrane_position_from_units((terrane_vector){x, y, z})));
    assert_int_equal(object->rotation.yaw, yaw);
    json_object_foreach(props, name, value) {
        assert_true(terrane_value_equal(terrane_client_prop(client, object, name), value_of(value)));
    }
}

static stage *play_session(const json_t *file) {
    stage *s = stage_create(terrane_client_def_default());
    stage_answer(s);
    json_t *step, *each;
    size_t step_index, index;
    json_array_foreach(rows_at(file, "from_server"), step_index, step) {
        append_bytes(&s->out, step);
        stage_deliver(s);
        assert_int_equal(terrane_client_state(s->client), TERRANE_PLAYING);
        json_array_foreach(rows_at(step, "objects"), index, each) {
            assert_holds(s->client, each);
        }
        json_array_foreach(json_object_get(step, "absent"), index, each) {
            assert_null(terrane_client_object(s->client, (terrane_id)json_integer_value(each)));
        }
    }
    return s;
}

static void a_session_leaves_the_published_objects_and_each_malformed_packet_ends_it(void **state) {
    (void)state;
    json_t *file = load(), *row;
    size_t index;
    json_array_foreach(rows_at(file, "malformed"), index, row) {
        stage *s = play_session(file);
        append_bytes(&s->out, row);
        stage_deliver(s);
        assert_int_equal(terrane_client_reason(s->client), TERRANE_REASON_BAD_SERVER);
        stage_destroy(s);
    }
    json_decref(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clients_messages_are_read_and_written_alike),
        cmocka_unit_test(a_session_leaves_the_published_objects_and_each_malformed_packet_ends_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
