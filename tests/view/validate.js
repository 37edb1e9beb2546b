// node validate.js FILE: prints what the Khronos validator finds wrong. Exits with 127 if it is not installed.
let validator;
try {
    validator = require("gltf-validator");
} catch {
    process.exit(127);
}
validator.validateBytes(new Uint8Array(require("fs").readFileSync(process.argv[2]))).then(({ issues }) => {
    for (const issue of issues.messages) {
        console.log(`${issue.pointer}: ${issue.message}`);
    }
    process.exitCode = issues.numErrors + issues.numWarnings > 0 ? 1 : 0;
});
