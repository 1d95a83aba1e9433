//! The `hal` imports for channels and collectives.

use super::host::{BINDING, command_buffer, device};
use crate::stream::{OPERATION, verify_operation};
use tilery_ir::definition::{AttrKind, I32, INDEX, Port, TypeRule, attr, one};
use tilery_ir::{Attrs, OpDef, ParametricDef, Traits, Type};

pub(super) static CHANNEL: ParametricDef = ParametricDef::new("hal.channel", "This rank's place in a group of ranks");

pub fn ty() -> Type {
    CHANNEL.ty(Attrs::default())
}

const ON_CHANNEL: Port = one("channel", TypeRule::Exactly(ty));
const NEW_CHANNEL: &[Port] = &[one("result", TypeRule::Exactly(ty))];

crate::define_ops! { OPS:
    CREATE = OpDef::new("hal.channel.create", "Joins the ranks that were started together")
        .attrs(&[attr("group", AttrKind::Str)])
        .operands(&[one("device", TypeRule::Exactly(device))])
        .results(NEW_CHANNEL)
        .format("$device `group` `(` $group `)` attr-dict `:` type($result)");
    SPLIT = OpDef::new("hal.channel.split", "The channel of the ranks of one colour, in the order of their keys")
        .operands(&[ON_CHANNEL, one("color", I32), one("key", I32)])
        .results(NEW_CHANNEL)
        .format("$channel `color` `(` $color `)` `key` `(` $key `)` attr-dict `:` type($result)");
    RANK_AND_COUNT = OpDef::new("hal.channel.rank_and_count", "This rank's number in a channel, and how many it has")
        .pure()
        .with(Traits::MAY_TRAP)
        .operands(&[ON_CHANNEL])
        .results(&[one("rank", I32), one("count", I32)])
        .format("$channel attr-dict `:` type($rank) `,` type($count)");
    COLLECTIVE = OpDef::new("hal.command_buffer.collective", "Records an exchange with the ranks of a channel")
        .attrs(&[OPERATION])
        .operands(&[
            one("commands", TypeRule::Exactly(command_buffer)),
            ON_CHANNEL,
            one("param", I32),
            one("element_count", INDEX),
            one("send", BINDING),
            one("send_offset", INDEX),
            one("send_length", INDEX),
            one("recv", BINDING),
            one("recv_offset", INDEX),
            one("recv_length", INDEX),
        ])
        .format("$commands `channel` `(` $channel `)` `op` `(` $op `)` `param` `(` $param `)` `count` `(` $element_count `)` \
                 $send `[` $send_offset `for` $send_length `]` `to` $recv `[` $recv_offset `for` $recv_length `]` \
                 attr-dict `:` type($send) `,` type($recv)")
        .verify(verify_operation);
}
