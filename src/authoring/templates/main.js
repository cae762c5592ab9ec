"use strict";

function main(tokens) {
  // Solve the problem here.
}

const chunks = [];
process.stdin.on("data", (chunk) => chunks.push(chunk));
process.stdin.on("end", () => main(Buffer.concat(chunks).toString().trim().split(/\s+/)));
