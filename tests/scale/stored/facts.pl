:- encoding(utf8).
:- multifile((protein/1, interpro/2, class/2, subclass/2, label/2)).
:- dynamic((protein/1, interpro/2, class/2, subclass/2, label/2)).
:- discontiguous((protein/1, interpro/2, class/2, subclass/2, label/2)).
subclass('1.1', '1'). subclass('1.10', '1'). subclass('2.1', '2').
label('1', 'Metabolism'). label('1.10', 'Sugars'). label(kinase, 'Sugar kinase').
protein(p0). class(p0, '1.1'). interpro(p0, enzyme). interpro(p0, lyase).
protein(p1). class(p1, '1.10'). interpro(p1, enzyme). interpro(p1, kinase).
protein(p2). class(p2, '2.1'). interpro(p2, porin).
protein(p3). class(p3, '2'). interpro(p3, pump).
protein(p4). class(p4, '1.1'). interpro(p4, enzyme). interpro(p4, lyase).
protein(p5). class(p5, '1.10'). interpro(p5, enzyme). interpro(p5, kinase).
protein(p6). class(p6, '2.1'). interpro(p6, porin).
protein(p7). class(p7, '2'). interpro(p7, pump).
protein(p8). class(p8, '1.1'). interpro(p8, enzyme). interpro(p8, lyase).
protein(p9). class(p9, '1.10'). interpro(p9, enzyme). interpro(p9, kinase).
protein(p10). class(p10, '2.1'). interpro(p10, porin).
protein(p11). class(p11, '2'). interpro(p11, pump).
protein(p12). class(p12, '1.1'). interpro(p12, enzyme). interpro(p12, lyase).
protein(p13). class(p13, '1.10'). interpro(p13, enzyme). interpro(p13, kinase).
protein(p14). class(p14, '2.1'). interpro(p14, porin).
protein(p15). class(p15, '2'). interpro(p15, pump).
protein(p16). class(p16, '1.1'). interpro(p16, enzyme). interpro(p16, lyase).
protein(p17). class(p17, '1.10'). interpro(p17, enzyme). interpro(p17, kinase).
protein(p18). class(p18, '2.1'). interpro(p18, porin).
protein(p19). class(p19, '2'). interpro(p19, pump).
protein(p20). class(p20, '1.1'). interpro(p20, enzyme). interpro(p20, lyase).
protein(p21). class(p21, '1.10'). interpro(p21, enzyme). interpro(p21, kinase).
protein(p22). class(p22, '2.1'). interpro(p22, porin).
protein(p23). class(p23, '2'). interpro(p23, pump).
protein(p24). class(p24, '1.1'). interpro(p24, enzyme). interpro(p24, lyase).
protein(p25). class(p25, '1.10'). interpro(p25, enzyme). interpro(p25, kinase).
protein(p26). class(p26, '2.1'). interpro(p26, porin).
protein(p27). class(p27, '2'). interpro(p27, pump).
protein(p28). class(p28, '1.1'). interpro(p28, enzyme). interpro(p28, lyase).
protein(p29). class(p29, '1.10'). interpro(p29, enzyme). interpro(p29, kinase).
protein(p30). class(p30, '2.1'). interpro(p30, porin).
protein(p31). class(p31, '2'). interpro(p31, pump).
protein(p32). class(p32, '1.1'). interpro(p32, enzyme). interpro(p32, lyase).
protein(p33). class(p33, '1.10'). interpro(p33, enzyme). interpro(p33, kinase).
protein(p34). class(p34, '2.1'). interpro(p34, porin).
protein(p35). class(p35, '2'). interpro(p35, pump).
protein(p36). class(p36, '1.1'). interpro(p36, enzyme). interpro(p36, lyase).
protein(p37). class(p37, '1.10'). interpro(p37, enzyme). interpro(p37, kinase).
protein(p38). class(p38, '2.1'). interpro(p38, porin).
protein(p39). class(p39, '2'). interpro(p39, pump).
