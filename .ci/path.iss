[Code]
// Puts the program's folder on the user's PATH, and takes it off again with the program.
procedure SetOnPath(IsWanted: Boolean);
var
  Path, Entry: String;
  Position: Integer;
begin
  if not RegQueryStringValue(HKCU, 'Environment', 'Path', Path) then
    Path := '';
  Entry := ExpandConstant('{app}');
  Position := Pos(';' + Lowercase(Entry) + ';', ';' + Lowercase(Path) + ';');
  if IsWanted = (Position > 0) then
    Exit;
  if not IsWanted then
    Delete(Path, Position - Ord(Position > 1), Length(Entry) + 1)
  else if Path = '' then
    Path := Entry
  else
    Path := Path + ';' + Entry;
  RegWriteExpandStringValue(HKCU, 'Environment', 'Path', Path);
end;

procedure CurStepChanged(Step: TSetupStep);
begin
  if Step = ssPostInstall then
    SetOnPath(True);
end;

procedure CurUninstallStepChanged(Step: TUninstallStep);
begin
  if Step = usPostUninstall then
    SetOnPath(False);
end;
