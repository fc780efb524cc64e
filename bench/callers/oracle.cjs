// Prints the functions of the given files, with the calls that TypeScript's checker resolves to them.
const ts = require("typescript");
const path = require("path");

const [root, ...edited] = process.argv.slice(1);
const configFile = path.join(root, "tsconfig.json");
const config = ts.sys.fileExists(configFile) ? ts.readConfigFile(configFile, ts.sys.readFile).config : {};
const program = ts.createProgram(ts.sys.readDirectory(root, [".ts", ".tsx"], ["**/node_modules"]), {
  ...ts.parseJsonConfigFileContent(config, ts.sys, root).options,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  jsx: ts.JsxEmit.Preserve,
  types: [],
});
const checker = program.getTypeChecker();

const lineOf = (file, position) => file.getLineAndCharacterOfPosition(position).line + 1;
const walk = (node, visit) => {
  visit(node);
  ts.forEachChild(node, (child) => walk(child, visit));
};
const isFunctionValue = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));
const isNested = (node) => ts.findAncestor(node.parent, ts.isFunctionLike) !== undefined;

// declared returns the declaration that callers refer to, if the node is a function that other code can call.
function declared(node) {
  if (ts.isConstructorDeclaration(node)) return node.body && !isNested(node) && node.parent;
  if (ts.isMethodDeclaration(node)) return node.body && node;
  if (ts.isPropertyDeclaration(node) || ts.isPropertyAssignment(node)) return isFunctionValue(node.initializer) && node;
  if (ts.isFunctionDeclaration(node)) return node.body && !isNested(node) && node;
  return ts.isVariableDeclaration(node) && isFunctionValue(node.initializer) && !isNested(node) && node;
}

const functions = new Map();
const names = new Set();
for (const name of edited) {
  const file = program.getSourceFile(path.join(root, name));
  if (!file) continue;
  walk(file, (node) => {
    const declaration = declared(node);
    if (!declaration) return;
    const label = declaration.name?.getText() ?? "default";
    names.add(label);
    const [first, head, last] = [node.getStart(), (node.name ?? node).getStart(), node.end].map((at) => lineOf(file, at));
    functions.set(declaration, { file: name, name: label, first, head, last, calls: [] });
  });
}

// calleeName returns the name that a node calls, if that can mean one of the functions.
function calleeName(node, aliases) {
  const callee = ts.isCallExpression(node) || ts.isNewExpression(node) ? node.expression : ts.isJsxOpeningLikeElement(node) && node.tagName;
  if (!callee) return undefined;
  if (ts.isPropertyAccessExpression(callee)) return names.has(callee.name.text) && callee.name;
  return ts.isIdentifier(callee) && (names.has(callee.text) || aliases.has(callee.text)) && callee;
}

for (const file of program.getSourceFiles()) {
  if (!file.fileName.startsWith(root)) continue;
  const aliases = new Set();
  walk(file, (node) => {
    if (ts.isImportSpecifier(node) || (ts.isImportClause(node) && node.name)) aliases.add(node.name.text);
    const name = calleeName(node, aliases);
    let symbol = name && checker.getSymbolAtLocation(name);
    if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
    for (const declaration of symbol?.declarations ?? []) {
      functions.get(declaration)?.calls.push({ file: path.relative(root, file.fileName), line: lineOf(file, name.getStart()) });
    }
  });
}
console.log(JSON.stringify([...functions.values()]));
