//! One HTML file that needs nothing else. Users' text is only in its data, and its scripts set that as text.

use crate::Report;

const SCRIPTS: [&str; 7] = [
    include_str!("text.js"),
    include_str!("sizes.js"),
    include_str!("layout.js"),
    include_str!("graph.js"),
    include_str!("details.js"),
    include_str!("memory.js"),
    include_str!("main.js"),
];

impl Report {
    pub fn to_html(&self) -> String {
        // Without a `<`, nothing in the data can end its element or open a comment.
        let data = self.to_json().to_string().replace('<', "\\u003c");
        let (style, script) = (include_str!("page.css"), SCRIPTS.join("\n"));
        format!(
            "{}<style>\n{style}</style>\n<script id=\"data\" type=\"application/json\">{data}</script>\n\
             <script>\n\"use strict\";\n{script}</script>\n",
            include_str!("page.html")
        )
    }
}
