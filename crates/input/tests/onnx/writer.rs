//! Writes just enough of ONNX's messages for the tests.

pub const FLOAT: i64 = 1;
pub const UINT8: i64 = 2;
pub const INT64: i64 = 7;
pub const BOOL: i64 = 9;

#[derive(Clone, Default)]
pub struct Message(pub Vec<u8>);

impl Message {
    fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    pub fn int(self, field: u64, value: i64) -> Self {
        self.varint(field << 3).varint(value as u64)
    }

    pub fn bytes(self, field: u64, bytes: impl AsRef<[u8]>) -> Self {
        let mut message = self.varint(field << 3 | 2).varint(bytes.as_ref().len() as u64);
        message.0.extend(bytes.as_ref());
        message
    }

    fn ints(self, field: u64, values: &[i64]) -> Self {
        values.iter().fold(self, |message, &value| message.int(field, value))
    }

    /// Adds an attribute to a node.
    pub fn with(self, name: &str, values: &[i64]) -> Self {
        self.bytes(5, Self::default().bytes(1, name).ints(8, values).int(20, 7))
    }

    pub fn with_graph(self, name: &str, graph: Graph) -> Self {
        self.bytes(5, Self::default().bytes(1, name).bytes(6, graph.0).int(20, 5))
    }

    pub fn with_int(self, name: &str, value: i64) -> Self {
        self.bytes(5, Self::default().bytes(1, name).int(3, value).int(20, 2))
    }
}

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// From a line such as `sum = Add x y`. The node has the name of its output.
pub fn node(line: &str) -> Message {
    let words: Vec<&str> = line.split(' ').collect();
    let inputs = words[3..].iter().fold(Message::default(), |node, input| node.bytes(1, input));
    inputs.bytes(2, words[0]).bytes(3, words[0]).bytes(4, words[2])
}

/// A function from `in` to `out`.
pub fn function(name: &str, opset: i64, lines: &[&str]) -> Message {
    let head =
        Message::default().bytes(1, name).bytes(4, "in").bytes(5, "out").bytes(9, Message::default().int(2, opset));
    lines.iter().fold(head, |function, line| function.bytes(7, node(line)))
}

#[derive(Clone, Default)]
pub struct Graph(Message);

impl Graph {
    /// Each dimension is a number or a name.
    pub fn input(self, name: &str, element: i64, dims: &str) -> Self {
        let dim =
            |dim: &str| dim.parse().map_or(Message::default().bytes(2, dim), |size| Message::default().int(1, size));
        let shape = dims.split_whitespace().fold(Message::default(), |shape, word| shape.bytes(1, dim(word)));
        let ty = Message::default().bytes(1, Message::default().int(1, element).bytes(2, shape));
        Self(self.0.bytes(11, Message::default().bytes(1, name).bytes(2, ty)))
    }

    fn tensor(name: &str, element: i64, dims: &[i64]) -> Message {
        Message::default().ints(1, dims).int(2, element).bytes(8, name)
    }

    pub fn list(self, name: &str, values: &[i64]) -> Self {
        Self(self.0.bytes(5, Self::tensor(name, INT64, &[values.len() as i64]).ints(7, values)))
    }

    pub fn weight(self, name: &str, values: &[f32]) -> Self {
        let raw: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self(self.0.bytes(5, Self::tensor(name, FLOAT, &[values.len() as i64]).bytes(9, raw)))
    }

    pub fn external_weight(self, name: &str, length: i64, location: &str) -> Self {
        let entry = Message::default().bytes(1, "location").bytes(2, location);
        Self(self.0.bytes(5, Self::tensor(name, FLOAT, &[length]).bytes(13, entry).int(14, 1)))
    }

    pub fn sparse_weight(self, name: &str, dims: &[i64], values: &[i64], shape: &[i64], indices: &[i64]) -> Self {
        let values = Self::tensor(name, INT64, &[values.len() as i64]).ints(7, values);
        let indices = Self::tensor("", INT64, shape).ints(7, indices);
        Self(self.0.bytes(15, Message::default().bytes(1, values).bytes(2, indices).ints(3, dims)))
    }

    pub fn output(self, name: &str) -> Self {
        Self(self.0.bytes(12, Message::default().bytes(1, name)))
    }

    pub fn node(self, node: Message) -> Self {
        Self(self.0.bytes(1, node))
    }

    pub fn nodes(self, lines: &[&str]) -> Self {
        lines.iter().fold(self, |graph, line| graph.node(node(line)))
    }

    /// A model whose output is `y`.
    pub fn model(self, opset: i64) -> Vec<u8> {
        let graph = self.output("y").0;
        Message::default().int(1, 10).bytes(7, graph).bytes(8, Message::default().int(2, opset)).0
    }
}
